import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { pack } from 'tar-stream';
import { PatchPilotError } from '../../../core/errors.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { count } from '../../../core/text.js';
import { OutputCapture } from '../output.js';
import { fillContext, INSTRUCTIONS_PATH } from './build-context.js';
import { type Dockerfile, dockerfileUnusable } from './dockerfile.js';
import { bounded, type Engine, engineWords } from './engine.js';
import { ending, followProgress } from './progress.js';

const BUILD_TIMEOUT_MS = 30 * 60_000;
const BUILD_REPOSITORY = 'patchpilot-build';
/** Each stage starts by setting this, so no layer that was cached for one repository can match another's step. */
const ORIGIN_LABEL = 'patchpilot.built-for';
const CPU_PERIOD_MICROSECONDS = 100_000;

function limitsOf({ limits, info }: Engine) {
  const memory = Math.round(limits.memoryMb * 1024 * 1024);
  const cpuquota = Math.round(Math.min(limits.cpus, info.NCPU) * CPU_PERIOD_MICROSECONDS);
  return { memory, memswap: memory, ...(info.CpuCfsQuota && { cpuperiod: CPU_PERIOD_MICROSECONDS, cpuquota }) };
}

/** Removes what a repository's earlier builds left. What is recent may belong to a build that is still running. */
async function removeEarlierBuilds({ docker, info }: Engine, origin: string, stages: readonly string[]): Promise<void> {
  const filters = { label: [`${ORIGIN_LABEL}=${origin}`], dangling: ['true'] };
  // What is in use, or cannot be removed for another reason, is tried again after the next build.
  const images = await bounded((abortSignal) => docker.listImages({ filters, abortSignal })).catch(() => []);
  for (const { Id, Created } of images) {
    if (stages.includes(Id) || Created * 1000 > info.SystemTime.getTime() - BUILD_TIMEOUT_MS) continue;
    await bounded((abortSignal) => docker.getImage(Id).remove({ abortSignal })).catch(() => {});
  }
}

/** Returns the content hash of the new image. One tag for each repository keeps its latest, and the layers of that. */
export async function buildImage(
  engine: Engine,
  { dockerfile, tree, timeoutMs = BUILD_TIMEOUT_MS }: { dockerfile: Dockerfile; tree: BaseTree; timeoutMs?: number },
  signal: AbortSignal,
): Promise<string> {
  const origin = createHash('sha256').update(tree.origin).digest('hex');
  const output = new OutputCapture();
  const stages: string[] = [];

  async function build(abortSignal: AbortSignal): Promise<string> {
    const archive = pack();
    abortSignal.addEventListener('abort', () => archive.destroy());
    const options = { t: `${BUILD_REPOSITORY}:${origin}`, dockerfile: INSTRUCTIONS_PATH, forcerm: true, abortSignal };
    await Promise.all([
      engine.docker.buildImage(archive as unknown as Readable, { ...options, ...limitsOf(engine) }).then((progress) =>
        followProgress(progress, ({ stream = '', aux }) => {
          output.write(Buffer.from(stream));
          if (aux?.ID) stages.push(aux.ID);
        }),
      ),
      fillContext(archive, tree, dockerfile.path, dockerfile.textWith(`LABEL ${ORIGIN_LABEL}=${origin}`)),
    ]);
    // Not read from the tag, which another build of this repository may have moved already.
    const id = stages.at(-1);
    if (!id) throw new Error('Docker named no image');
    return id;
  }

  const deadline = AbortSignal.timeout(timeoutMs);
  try {
    return await bounded(build, { timeoutMs: 2 * BUILD_TIMEOUT_MS, signal: AbortSignal.any([signal, deadline]) });
  } catch (cause) {
    signal.throwIfAborted();
    if (cause instanceof PatchPilotError) throw cause;
    // The engine numbers the lines of our text, which are not those of the file.
    const problem = deadline.aborted
      ? `was not built within ${count(timeoutMs / 60_000, 'minute')}.`
      : `could not be built: ${engineWords(cause).replace(/(?<=parse error) (on )?line \d+/, '')}`;
    throw dockerfileUnusable(
      dockerfile.path,
      problem + ending('The output ends:', output.text()),
      `Check that \`DOCKER_BUILDKIT=0 docker build\` can build it from the repository's root, in ${count(engine.limits.memoryMb, 'MB', 'MB')} of memory.`,
      cause,
    );
  } finally {
    if (!signal.aborted) await removeEarlierBuilds(engine, origin, stages);
  }
}
