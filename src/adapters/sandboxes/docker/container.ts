import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import type Docker from 'dockerode';
import { PatchPilotError } from '../../../core/errors.js';
import { sandboxLost } from '../lifetime.js';
import { ownerLabels } from '../owner.js';
import { bounded, type Engine, engineWords, statusOf } from './engine.js';
import { removeContainer } from './removal.js';

/** Not the commands' user, so that they can neither signal the main process nor take it down with `kill -1`. */
const KEEPER_USER = '65533:65533';
const KEEP_ALIVE_MS = 30_000;

export interface Container {
  readonly api: Docker.Container;
  /** Runs requests about this container. A failure becomes `sandbox_lost`, or the signal's reason. */
  use<T>(work: (abortSignal: AbortSignal) => Promise<T>, timeoutMs?: number): Promise<T>;
  /** Throws as `use` would, if the container is known to be gone. */
  assertPresent(): void;
  remove(): Promise<void>;
}

/** What holds for every container that runs a repository's code or images. */
export function confinement({ limits, info }: Engine): Docker.HostConfig {
  const memoryBytes = Math.round(limits.memoryMb * 1024 * 1024);
  return {
    CapDrop: ['ALL'],
    SecurityOpt: ['no-new-privileges'],
    LogConfig: { Type: 'none', Config: {} },
    Memory: memoryBytes,
    MemorySwap: memoryBytes,
    PidsLimit: limits.processes,
    // Unlike the other limits, this one is an error where it cannot hold.
    NanoCpus: info.CpuCfsQuota ? Math.round(Math.min(limits.cpus, info.NCPU) * 1e9) : 0,
  };
}

function specification(engine: Engine, image: string): Docker.ContainerCreateOptions {
  return {
    Image: image,
    Labels: ownerLabels(),
    // The main process only reads from the worker's connection. If the worker dies, it ends and the container goes.
    Entrypoint: ['/bin/sh', '-c', 'while read -r _; do :; done'],
    Cmd: [],
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    User: KEEPER_USER,
    WorkingDir: '/',
    Healthcheck: { Test: ['NONE'] },
    HostConfig: { ...confinement(engine), AutoRemove: true, Init: true, NetworkMode: 'none' },
  };
}

function startFailure(cause: unknown): PatchPilotError {
  const status = statusOf(cause);
  if (status === undefined || status === 404) return sandboxLost(cause);
  return new PatchPilotError(
    'sandbox_unavailable',
    `Docker could not start a container: ${engineWords(cause)}`,
    "Check the sandbox's limits and the engine's free space, and that `docker run --init` works.",
    { cause },
  );
}

/** Leaves nothing behind if it fails. */
export async function startContainer(engine: Engine, image: string, signal: AbortSignal): Promise<Container> {
  signal.throwIfAborted();
  const name = `patchpilot-${randomUUID()}`;
  const api = engine.docker.getContainer(name);
  const exited = new AbortController();
  const alive = AbortSignal.any([signal, exited.signal]);
  setMaxListeners(0, alive);

  let lifeline: Socket | undefined;
  const remove = async () => {
    await removeContainer(engine, name);
    lifeline?.destroy();
  };
  const assertPresent = () => {
    signal.throwIfAborted();
    if (exited.signal.aborted) throw sandboxLost();
  };

  try {
    // The signal does not cut these short: the engine would finish creating a container that we had already removed.
    await bounded((abortSignal) =>
      engine.docker.createContainer({ ...specification(engine, image), name, abortSignal }),
    );
    signal.throwIfAborted();
    lifeline = (await bounded((abortSignal) =>
      api.attach({ stream: true, stdin: true, stdout: true, hijack: true, abortSignal }),
    )) as Socket;
    const onExit = () => exited.abort(sandboxLost());
    lifeline.on('error', onExit).on('close', onExit).resume();
    lifeline.setKeepAlive?.(true, KEEP_ALIVE_MS);
    await bounded((abortSignal) => api.start({ abortSignal }));
  } catch (error) {
    await remove();
    signal.throwIfAborted();
    throw startFailure(error);
  }

  const use: Container['use'] = (work, timeoutMs) =>
    bounded(work, { timeoutMs, signal: alive }).catch((error) => {
      signal.throwIfAborted();
      throw error instanceof PatchPilotError ? error : sandboxLost(error);
    });
  return { api, use, assertPresent, remove };
}
