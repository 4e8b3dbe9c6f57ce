import { randomUUID } from 'node:crypto';
import type { Sandbox, SandboxProvider, Snapshot } from '../../../core/ports/sandbox.js';
import type { BaseTree } from '../../../core/ports/source.js';
import type { PlacedFile } from '../files.js';
import { sandboxLost, superviseSnapshot } from '../lifetime.js';
import { commandRunner } from './commands.js';
import { type Container, startContainer } from './container.js';
import {
  bounded,
  connect,
  type DockerSandboxOptions,
  type Engine,
  limitWarnings,
  TRANSFER_TIMEOUT_MS,
} from './engine.js';
import { containerFolder } from './folder.js';
import { obtainImage } from './image.js';
import { SCRATCH, WORKSPACE } from './layout.js';
import { removeImage, SNAPSHOT_REPOSITORY, sweepOrphans } from './removal.js';
import { stage } from './staging.js';
import { entriesOf, upload } from './upload.js';

/** Each sandbox is a container with no network and no privileges, started from an image that holds the tree. */
export function dockerSandboxes(options: DockerSandboxOptions): SandboxProvider {
  return {
    name: 'docker',
    async check() {
      const engine = await connect(options);
      await sweepOrphans(engine);
      return limitWarnings(engine);
    },
    snapshot: async ({ tree, image }, signal) => takeSnapshot(await connect(options, signal), tree, 'name' in image ? image.name : '', signal),
  };
}

async function takeSnapshot(engine: Engine, tree: BaseTree, name: string, signal: AbortSignal): Promise<Snapshot> {
  const id = await obtainImage(engine, name, signal);
  const tag = randomUUID();
  const snapshotName = `${SNAPSHOT_REPOSITORY}:${tag}`;
  const remove = () => removeImage(engine, snapshotName);

  const container = await startContainer(engine, id, signal);
  try {
    const heldBack = await stage({ engine, container, imageName: name, signal }, tree)
      .then((files) => commit(container, tag).then(() => files))
      .finally(container.remove);
    signal.throwIfAborted();
    const start = (lifetime: AbortSignal) => startSandbox(engine, snapshotName, heldBack, lifetime);
    return superviseSnapshot({ image: { name, id }, start, remove }, signal);
  } catch (error) {
    await remove();
    signal.throwIfAborted();
    throw error;
  }
}

/** No signal cuts this short: the engine would finish the image after we had tried to remove it. */
async function commit({ api }: Container, tag: string): Promise<void> {
  // Nothing is running that could write, and rootless engines cannot always pause.
  const request = { _query: { container: api.id, repo: SNAPSHOT_REPOSITORY, tag, pause: false }, _body: {} };
  await bounded((abortSignal) => api.commit({ ...request, abortSignal }), { timeoutMs: TRANSFER_TIMEOUT_MS }).catch(
    (cause) => Promise.reject(sandboxLost(cause)),
  );
}

async function startSandbox(engine: Engine, image: string, files: PlacedFile[], signal: AbortSignal): Promise<Sandbox> {
  const container = await startContainer(engine, image, signal);
  try {
    if (files.length > 0) await upload(container, entriesOf(WORKSPACE, files), engine.info.SystemTime);
  } catch (error) {
    await container.remove();
    throw error;
  }
  return {
    workspace: containerFolder(container, WORKSPACE),
    scratch: containerFolder(container, SCRATCH),
    exec: commandRunner(container, engine.limits.memoryMb),
    close: container.remove,
  };
}
