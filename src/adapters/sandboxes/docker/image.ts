import type Docker from 'dockerode';
import { PatchPilotError } from '../../../core/errors.js';
import { isWithin } from '../../../core/paths.js';
import { type ImageSource, imageNameOf } from '../../../core/ports/sandbox.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { oneLine } from '../../../core/text.js';
import { sandboxLost } from '../lifetime.js';
import { buildImage } from './build.js';
import { readDockerfile } from './dockerfile.js';
import { bounded, type Engine, engineWords, statusOf, TRANSFER_TIMEOUT_MS } from './engine.js';
import { OWN_FOLDER, WORKSPACE } from './layout.js';
import { followProgress } from './progress.js';

/** A repository chooses the name, and it becomes part of a request's path. */
const IMAGE_NAME = /^(?!.*(\.\.|\/\/|\/\.))[a-z\d][\w.:/@-]{0,400}$/i;

/** An engine names its processor as the kernel does, and an image as Go does. */
const PROCESSORS: Record<string, string> = { x86_64: 'amd64', aarch64: 'arm64' };

export function imageUnusable(name: string, problem: string, remedy: string, cause?: unknown): PatchPilotError {
  return new PatchPilotError('image_unusable', `The image "${oneLine(name, 200)}" ${problem}`, remedy, { cause });
}

async function inspectOrPull(engine: Engine, name: string, signal: AbortSignal): Promise<Docker.ImageInspectInfo> {
  const inspect = () => bounded(() => engine.docker.getImage(name).inspect(), { signal });
  try {
    return await inspect().catch(async (error) => {
      if (statusOf(error) !== 404) throw error;
      engine.onPull?.(name);
      await bounded((abortSignal) => engine.docker.pull(name, { abortSignal }).then(followProgress), {
        timeoutMs: TRANSFER_TIMEOUT_MS,
        signal,
      });
      return inspect();
    });
  } catch (cause) {
    signal.throwIfAborted();
    await assertAnswering(engine, signal);
    const remedy = /no match(ing manifest)? for/.test(engineWords(cause))
      ? `It is not made for this processor. Name one that is, or, where Docker can emulate, first run \`docker pull --platform linux/amd64 ${name}\`.`
      : 'Check its name. If it is private, fetch it first with `docker pull` on the machine that runs Docker.';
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

/** Inspects an image, after pulling it if the engine lacks it. Throws `image_unusable`. */
export async function imageNamed(engine: Engine, name: string, signal: AbortSignal): Promise<Docker.ImageInspectInfo> {
  const remedy = 'Name an image as `docker pull` takes it.';
  if (!IMAGE_NAME.test(name)) throw imageUnusable(name, 'has no valid name.', remedy);
  const image = await inspectOrPull(engine, name, signal);
  // By label and not by name, as the engine also takes the first digits of a hash for a name.
  if (Object.keys(image.Config?.Labels ?? {}).some((label) => label.startsWith('patchpilot.'))) {
    throw imageUnusable(name, "was made by PatchPilot, and may hold another repository's files.", remedy);
  }
  return image;
}

async function imageBuilt(
  engine: Engine,
  path: string,
  tree: BaseTree,
  signal: AbortSignal,
): Promise<Docker.ImageInspectInfo> {
  const dockerfile = await readDockerfile(tree, path);
  for (const name of dockerfile.images) await imageNamed(engine, name, signal);
  try {
    const id = await buildImage(engine, { dockerfile, tree }, signal);
    return await bounded(() => engine.docker.getImage(id).inspect(), { signal });
  } catch (error) {
    await assertAnswering(engine, signal);
    throw error instanceof PatchPilotError ? error : sandboxLost(error);
  }
}

/** Pulls or builds the image for a snapshot. `name` is for people; `id` is its content hash. */
export async function obtainImage(
  engine: Engine,
  source: ImageSource,
  tree: BaseTree,
  signal: AbortSignal,
): Promise<{ name: string; id: string }> {
  const name = imageNameOf(source);
  const { Id, Config, Architecture } = await ('name' in source
    ? imageNamed(engine, name, signal)
    : imageBuilt(engine, source.dockerfile, tree, signal));
  const processor = PROCESSORS[engine.info.Architecture];
  if (processor && Architecture && Architecture !== processor) {
    engine.onWarning?.(
      `The image ${name} is for ${Architecture}, and Docker runs on ${processor}. It will be slow, or not start without emulation.`,
    );
  }

  const overlaps = (a: string, b: string) => isWithin(a, b) || isWithin(b, a);
  const volume = Object.keys(Config?.Volumes ?? {}).find((path) =>
    [WORKSPACE, OWN_FOLDER].some((folder) => overlaps(folder, `/${path.split('/').filter(Boolean).join('/')}`)),
  );
  if (!volume) return { name, id: Id };
  throw imageUnusable(
    name,
    `declares the VOLUME ${volume}, and a snapshot cannot keep the files in a volume.`,
    `Use an image with no VOLUME in ${WORKSPACE} or ${OWN_FOLDER}.`,
  );
}
