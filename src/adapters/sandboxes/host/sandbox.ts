import { mkdir } from 'node:fs/promises';
import type { Sandbox } from '../../../core/ports/sandbox.js';
import type { InstallProxy, Passage } from '../../network/passage.js';
import type { SnapshotCache } from '../cache.js';
import { refusalOf } from '../command.js';
import { type Doorway, onlineRunner } from '../online.js';
import { HostFolder, handOver } from './folder.js';
import type { Root } from './root.js';

export interface HostOptions {
  /** Commands get only the variables that find tools. */
  env: NodeJS.ProcessEnv;
  /** A checkout whose `node_modules` and `.venv` are used where they are. */
  dependenciesFrom?: string;
  proxy: InstallProxy;
  cache: SnapshotCache;
}

/** How one provider runs commands in a sandbox's folders. */
export interface Host {
  name: string;
  /** Where commands see the folders; `null` where that is where they are, which differs for each sandbox. */
  fixedPaths: { workspace: string; scratch: string } | null;
  /** The user and group id that commands run as, if not the worker's. */
  owner: number | null;
  enter(root: Root, signal: AbortSignal): Promise<Commands>;
}

export interface Commands {
  exec: Sandbox['exec'];
  openDoorway(accept: Passage['accept']): Promise<Doorway>;
}

export type HostSandbox = Sandbox & { workspace: HostFolder };

export async function makeFolders({ owner }: Host, folders: string[]): Promise<void> {
  for (const folder of folders) {
    await mkdir(folder);
    await handOver(folder, owner);
  }
}

/** A sandbox in a root that has its workspace and HOME. Closing it only waits for its command: the root stays. */
export async function sandboxIn(
  root: Root,
  host: Host,
  proxy: InstallProxy,
  signal: AbortSignal,
): Promise<HostSandbox> {
  await makeFolders(host, [root.scratch, root.tmp]);
  const seen = host.fixedPaths ?? root;
  const workspace = new HostFolder(seen.workspace, root.workspace, host.owner, signal);
  const scratch = new HostFolder(seen.scratch, root.scratch, host.owner, signal);
  const commands = await host.enter(root, signal);

  // While a command lives it can swap a folder for a link, so nothing may be removed until it is dead.
  let idle: Promise<unknown> = Promise.resolve();
  const guarded =
    (exec: Sandbox['exec']): Sandbox['exec'] =>
    (command, options) => {
      const result = workspace.use(async () => refusalOf(command, options.env ?? {}) ?? exec(command, options));
      idle = Promise.all([idle, result.catch(() => {})]).then(() => {});
      return result;
    };

  return {
    workspace,
    scratch,
    exec: guarded(commands.exec),
    execOnline: onlineRunner(scratch, proxy, async (accept) => {
      const doorway = await workspace.use(() => commands.openDoorway(accept));
      return { ...doorway, exec: guarded(doorway.exec) };
    }),
    async close() {
      await idle;
    },
  };
}
