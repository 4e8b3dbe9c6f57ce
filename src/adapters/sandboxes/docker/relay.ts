import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import type Docker from 'dockerode';
import { assetUrl } from '../../../core/assets.js';
import { hasCode, PatchPilotError } from '../../../core/errors.js';
import type { Passage } from '../../network/passage.js';
import { relayedConnections } from '../../network/relayed.js';
import { ownerLabels } from '../owner.js';
import type { Container } from './container.js';
import { bounded, type Engine, engineWords } from './engine.js';
import { splitFrames } from './frames.js';
import { imageNamed } from './image.js';
import { removeContainer } from './removal.js';

const NOBODY = '65534:65534';
const MEMORY_BYTES = 512 * 1024 * 1024;
const MAX_PROCESSES = 64;
const START_TIMEOUT_MS = 60_000;
const KEEP_ALIVE_MS = 30_000;

interface Relay {
  port: number;
  close(): Promise<void>;
}

function specification({ info }: Engine, sandbox: Container, script: string): Docker.ContainerCreateOptions {
  return {
    Labels: ownerLabels(),
    // It ends when its input does, so it goes with the worker.
    Entrypoint: ['node', '-e', script],
    Cmd: [],
    Env: ['NODE_OPTIONS='],
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    User: NOBODY,
    WorkingDir: '/',
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      AutoRemove: true,
      NetworkMode: `container:${sandbox.api.id}`,
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      // A log would keep every byte that passes.
      LogConfig: { Type: 'none', Config: {} },
      Memory: MEMORY_BYTES,
      MemorySwap: MEMORY_BYTES,
      PidsLimit: MAX_PROCESSES,
      NanoCpus: info.CpuCfsQuota ? 1e9 : 0,
    },
  };
}

/** Leaves nothing behind if it fails. */
async function start(
  engine: Engine,
  options: Docker.ContainerCreateOptions,
  accept: Passage['accept'],
  signal: AbortSignal,
): Promise<Relay> {
  signal.throwIfAborted();
  const name = `patchpilot-relay-${randomUUID()}`;
  const api = engine.docker.getContainer(name);
  let stdio: Socket | undefined;
  const close = async () => {
    stdio?.destroy();
    await removeContainer(engine, name);
  };

  try {
    // The signal does not cut these short: the engine would finish creating a container that we had already removed.
    await bounded((abortSignal) => engine.docker.createContainer({ ...options, name, abortSignal }));
    stdio = (await bounded((abortSignal) =>
      api.attach({ stream: true, stdin: true, stdout: true, hijack: true, abortSignal }),
    )) as Socket;
    stdio.setKeepAlive?.(true, KEEP_ALIVE_MS);
    const relayed = relayedConnections(stdio, accept);
    splitFrames(stdio, relayed, { write() {} }).then(relayed.close, relayed.close);
    await bounded((abortSignal) => api.start({ abortSignal }));
    const port = await bounded(() => relayed.port, { timeoutMs: START_TIMEOUT_MS, signal });
    if (port === null) throw new Error('its `node` ended at once');
    return { port, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function noRelay({ relayImage }: Engine, cause: unknown): PatchPilotError {
  const problem = hasCode(cause, 'image_unusable') ? cause.message : `"${relayImage}" failed: ${engineWords(cause)}`;
  return new PatchPilotError(
    'sandbox_unavailable',
    `Installing needs Node to reach the proxy. The job's image has none that works, so a second is used. ${problem}`,
    'Set PATCHPILOT_RELAY_IMAGE to an image with Node 16 or later that the engine has, or can pull.',
    { cause },
  );
}

/**
 * Opens a port on a container's loopback, and hands its connections to `accept`. They travel over the Docker API's
 * own streams, so neither the container nor the engine needs a route to the worker.
 */
export async function openRelay(
  engine: Engine,
  container: Container,
  baseImageId: string,
  accept: Passage['accept'],
  signal: AbortSignal,
): Promise<Relay> {
  const options = specification(engine, container, await readFile(assetUrl('relay.cjs'), 'utf8'));
  const startFrom = (image: string) => start(engine, { ...options, Image: image }, accept, signal);
  const assertNotLost = async () => {
    signal.throwIfAborted();
    await container.use((abortSignal) => container.api.inspect({ abortSignal }));
  };

  try {
    return await startFrom(baseImageId);
  } catch {
    await assertNotLost();
  }
  try {
    return await startFrom((await imageNamed(engine, engine.relayImage, signal)).Id);
  } catch (cause) {
    await assertNotLost();
    throw noRelay(engine, cause);
  }
}
