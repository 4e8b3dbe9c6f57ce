import type { Blueprint, SandboxProvider, Snapshot } from '../../../core/ports/sandbox.js';
import type { Overlay } from '../cache/manifest.js';
import { superviseSnapshot } from '../lifetime.js';
import { startContainer } from './container.js';
import { connect, type DockerSandboxOptions, type Engine, limitWarnings } from './engine.js';
import { obtainImage } from './image.js';
import { prepareImage } from './prepare.js';
import { sweepOrphans } from './removal.js';
import { sandboxIn } from './sandbox.js';
import { prepareServices } from './services.js';
import { runScript, shellIn } from './shell.js';
import { filesUnfitForImage } from './staging.js';
import { type Started, supplyOf } from './supply.js';

/** Each sandbox is a container with no network and no privileges, started from an image that holds the tree. */
export function dockerSandboxes(options: DockerSandboxOptions): SandboxProvider {
  // A snapshot usually follows the check at once, and need not greet the engine again. Later ones do.
  let justChecked: Engine | null = null;
  return {
    name: 'docker',
    async check() {
      const engine = await connect(options);
      await sweepOrphans(engine);
      justChecked = engine;
      return limitWarnings(engine);
    },
    async snapshot(blueprint, signal) {
      const engine = justChecked;
      justChecked = null;
      return takeSnapshot(engine ?? (await connect(options, signal)), blueprint, signal);
    },
  };
}

async function takeSnapshot(engine: Engine, blueprint: Blueprint, signal: AbortSignal): Promise<Snapshot> {
  const { tree, install, cacheKey } = blueprint;
  const image = await obtainImage(engine, blueprint.image, tree, signal);
  const startServices = await prepareServices(engine, blueprint.services, signal);
  const unfit = await filesUnfitForImage(tree);
  const { name, overlay, installRecord, notes, forget, release } = await prepareImage(
    { engine, image, tree, unfit, install, signal },
    cacheKey,
  );
  if (signal.aborted) await release();
  signal.throwIfAborted();

  const plan = { engine, name, baseImageId: image.id, overlay: [...overlay, ...unfit], startServices };
  const supply = supplyOf((lifetime) => startSandbox(plan, lifetime));
  const remove = () => supply.drain().finally(release);
  return superviseSnapshot({ image, installRecord, notes, forget, start: supply.take, remove }, signal);
}

interface Plan {
  engine: Engine;
  name: string;
  baseImageId: string;
  overlay: Overlay;
  startServices: Awaited<ReturnType<typeof prepareServices>>;
}

async function startSandbox(plan: Plan, signal: AbortSignal): Promise<Started> {
  const { engine, name, baseImageId, overlay, startServices } = plan;
  const container = await startContainer(engine, name, signal);
  const shell = shellIn(container);
  const remove = () => container.remove().finally(shell.close);
  try {
    const sandbox = sandboxIn(engine, shell, baseImageId, signal);
    // Starts the shell now, so that the first command need not wait for it.
    await runScript(shell, ':');
    await sandbox.workspace.write(overlay);
    const services = await startServices(container, signal);
    const close = async () => void (await Promise.all([services.remove(), remove()]));
    return { sandbox: { ...sandbox, close }, assertPresent: container.assertPresent };
  } catch (error) {
    await remove();
    throw error;
  }
}
