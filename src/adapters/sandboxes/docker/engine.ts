import type Docker from 'dockerode';
import { z } from 'zod';
import { messageOf, PatchPilotError } from '../../../core/errors.js';
import { oneLine } from '../../../core/text.js';
import type { InstallProxy } from '../../network/passage.js';
import type { SnapshotCache } from '../cache.js';
import { endsWithin } from '../command.js';
import { connectionOptions } from './connection.js';
import { endpointOf } from './context.js';

/** These only have to catch an engine that hangs. */
export const REQUEST_TIMEOUT_MS = 2 * 60_000;
export const TRANSFER_TIMEOUT_MS = 30 * 60_000;
const GREETING_TIMEOUT_MS = 30_000;

export interface DockerSandboxOptions {
  /** Says where the engine is. None of it reaches a container. */
  env: NodeJS.ProcessEnv;
  /** For each container. */
  limits: { memoryMb: number; cpus: number; processes: number };
  proxy: InstallProxy;
  cache: SnapshotCache;
  /** An image with Node, for the sidecar that carries an install's connections to the proxy. */
  relayImage: string;
  onPull?: (image: string) => void;
  onWarning?: (message: string) => void;
  /** Told of what could not be removed, so that a failed clean-up never hides how a run ended. */
  onError: (error: PatchPilotError) => void;
}

const infoSchema = z.object({
  OSType: z.string(),
  Architecture: z.string().default(''),
  NCPU: z.number(),
  SystemTime: z.coerce.date(),
  MemoryLimit: z.boolean().default(false),
  SwapLimit: z.boolean().default(false),
  PidsLimit: z.boolean().default(false),
  CpuCfsQuota: z.boolean().default(false),
});

export interface Engine extends Omit<DockerSandboxOptions, 'env'> {
  docker: Docker;
  /** Tells one engine from another. */
  address: string;
  info: z.infer<typeof infoSchema>;
}

/** The HTTP status of the engine's refusal; `undefined` for any other failure. */
export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | null)?.statusCode;
}

/** The engine's own words, without dockerode's guess at what the status means. */
export function engineWords(error: unknown): string {
  return oneLine(messageOf(error).replace(/^\(HTTP code \d+\) .*? - /, ''), 300);
}

/** Waits for work until the signal fires or time is up. Then, or when it ends, whatever it left open is cut off. */
export async function bounded<T>(
  work: (abortSignal: AbortSignal) => Promise<T>,
  { timeoutMs = REQUEST_TIMEOUT_MS, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<T> {
  signal?.throwIfAborted();
  const scope = new AbortController();
  const stopped = new Promise<never>((_resolve, reject) => {
    signal?.addEventListener('abort', () => reject(signal.reason), { signal: scope.signal });
  });
  try {
    const result = Promise.race([stopped, work(scope.signal)]);
    if (await endsWithin(timeoutMs, result)) return await result;
    throw new Error(`Docker gave no answer in ${timeoutMs / 1000} seconds`);
  } finally {
    scope.abort();
  }
}

async function greet(
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Pick<Engine, 'docker' | 'address' | 'info'>> {
  try {
    const { default: Client } = await import('dockerode');
    const docker = new Client(connectionOptions(env));
    // The published types leave out the options that `info` takes.
    const askInfo: (options: object) => Promise<unknown> = docker.info.bind(docker);
    const info = await bounded((abortSignal) => askInfo({ abortSignal }), { timeoutMs: GREETING_TIMEOUT_MS, signal });
    return { docker, address: endpointOf(env).address, info: infoSchema.parse(info) };
  } catch (cause) {
    signal?.throwIfAborted();
    throw new PatchPilotError(
      'sandbox_unavailable',
      `Docker could not be reached, so there is no sandbox: ${engineWords(cause)}`,
      'Start Docker and check that `docker info` works for this user. The engine is the one that DOCKER_HOST ' +
        'names, or else the current one in `docker context ls`.',
      { cause },
    );
  }
}

export async function connect({ env, ...options }: DockerSandboxOptions, signal?: AbortSignal): Promise<Engine> {
  const { docker, address, info } = await greet(env, signal);
  if (info.OSType !== 'linux') {
    throw new PatchPilotError(
      'sandbox_unavailable',
      `This Docker engine runs ${info.OSType} containers, and the sandbox needs Linux ones.`,
      'Switch Docker to Linux containers.',
    );
  }
  return { ...options, docker, address, info };
}

/** The engine drops a limit that its kernel lacks, and carries on. */
export function limitWarnings({ info }: Engine): string[] {
  const limits = { memory: info.MemoryLimit, swap: info.SwapLimit, CPUs: info.CpuCfsQuota, processes: info.PidsLimit };
  return Object.entries(limits)
    .filter(([, holds]) => !holds)
    .map(([name]) => `This Docker engine cannot limit a sandbox's ${name}. It needs cgroups with that controller.`);
}
