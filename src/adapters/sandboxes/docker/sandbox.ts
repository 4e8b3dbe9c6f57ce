import type { Sandbox } from '../../../core/ports/sandbox.js';
import { onlineRunner } from '../online.js';
import { commandRunner } from './commands.js';
import type { Engine } from './engine.js';
import { containerFolder } from './folder.js';
import { SCRATCH, WORKSPACE } from './layout.js';
import { openRelay } from './relay.js';
import type { Shell } from './shell.js';

/** What can be done in a container. Whoever started it removes it. */
export function sandboxIn(
  engine: Engine,
  shell: Shell,
  baseImageId: string,
  signal: AbortSignal,
): Omit<Sandbox, 'close'> {
  const scratch = containerFolder(shell, SCRATCH);
  const exec = commandRunner(shell, engine.limits.memoryMb);
  const execOnline = onlineRunner(scratch, engine.proxy, async (accept) => {
    shell.container.assertPresent();
    const relay = await openRelay(engine, shell.container, baseImageId, accept, signal);
    return { port: relay.port, exec, close: () => relay.close() };
  });
  return { workspace: containerFolder(shell, WORKSPACE), scratch, exec, execOnline };
}
