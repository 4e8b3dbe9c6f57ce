import { createInterface } from 'node:readline';
import type Docker from 'dockerode';
import { z } from 'zod';
import { PatchPilotError } from '../../../core/errors.js';
import { isWithin } from '../../../core/paths.js';
import { oneLine } from '../../../core/text.js';
import { sandboxLost } from '../lifetime.js';
import { bounded, type Engine, engineWords, statusOf, TRANSFER_TIMEOUT_MS } from './engine.js';
import { OWN_FOLDER, WORKSPACE } from './layout.js';

/** A repository chooses the name, and it becomes part of a request's path. */
const IMAGE_NAME = /^(?!.*(\.\.|\/\/|\/\.))[a-z\d][\w.:/@-]{0,400}$/i;

const progressSchema = z.object({
  error: z.string().optional(),
  errorDetail: z.object({ message: z.string().optional() }).optional(),
});

export function imageUnusable(name: string, problem: string, remedy: string, cause?: unknown): PatchPilotError {
  return new PatchPilotError('image_unusable', `The image "${oneLine(name, 200)}" ${problem}`, remedy, { cause });
}

async function pull({ docker }: Engine, name: string, abortSignal: AbortSignal): Promise<void> {
  const progress = await docker.pull(name, { abortSignal });
  // The engine answers 200 at once, and reports a failure as one more line.
  for await (const line of createInterface({ input: progress })) {
    const { error, errorDetail } = progressSchema.parse(JSON.parse(line || '{}'));
    if (error || errorDetail) throw new Error(errorDetail?.message ?? error);
  }
}

async function inspectOrPull(engine: Engine, name: string, signal: AbortSignal): Promise<Docker.ImageInspectInfo> {
  const inspect = () => bounded(() => engine.docker.getImage(name).inspect(), { signal });
  try {
    return await inspect().catch(async (error) => {
      if (statusOf(error) !== 404) throw error;
      engine.onPull?.(name);
      await bounded((abortSignal) => pull(engine, name, abortSignal), { timeoutMs: TRANSFER_TIMEOUT_MS, signal });
      return inspect();
    });
  } catch (cause) {
    signal.throwIfAborted();
    await assertAnswering(engine, signal);
    const remedy =
      'Check its name. If it is private, fetch it first with `docker pull` on the machine that runs Docker.';
    throw imageUnusable(name, `could not be pulled: ${engineWords(cause)}`, remedy, cause);
  }
}

/** Keeps an image from being blamed for an engine that has died. */
export async function assertAnswering({ docker }: Engine, signal: AbortSignal): Promise<void> {
  await bounded(() => docker.ping(), { signal }).catch((cause) => {
    signal.throwIfAborted();
    throw sandboxLost(cause);
  });
}

/** The image's content hash. It is pulled if the engine lacks it. */
export async function obtainImage(engine: Engine, name: string, signal: AbortSignal): Promise<string> {
  if (!IMAGE_NAME.test(name))
    throw imageUnusable(name, 'has no valid name.', 'Name an image as `docker pull` takes it.');
  const { Id, Config } = await inspectOrPull(engine, name, signal);

  const overlaps = (a: string, b: string) => isWithin(a, b) || isWithin(b, a);
  const volume = Object.keys(Config?.Volumes ?? {}).find((path) =>
    [WORKSPACE, OWN_FOLDER].some((folder) => overlaps(folder, `/${path.split('/').filter(Boolean).join('/')}`)),
  );
  if (!volume) return Id;
  throw imageUnusable(
    name,
    `declares the VOLUME ${volume}, and a snapshot cannot keep the files in a volume.`,
    `Use an image with no VOLUME in ${WORKSPACE} or ${OWN_FOLDER}.`,
  );
}
