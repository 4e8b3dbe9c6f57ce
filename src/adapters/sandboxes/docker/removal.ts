import { PatchPilotError } from '../../../core/errors.js';
import { bounded, type Engine, engineWords, statusOf } from './engine.js';
import { HOST_LABEL, isOrphan, thisHost } from './owner.js';

export const SNAPSHOT_REPOSITORY = 'patchpilot-snapshot';

/** Never throws. What is already gone counts as removed. */
async function tidy(engine: Engine, what: string, work: (abortSignal: AbortSignal) => Promise<unknown>): Promise<void> {
  await bounded(work).catch((cause) => {
    if (statusOf(cause) === 404) return;
    engine.onError(
      new PatchPilotError(
        'sandbox_lost',
        `Docker did not remove ${what}: ${engineWords(cause)}`,
        'PatchPilot tries again when it next starts on this machine.',
        { cause },
      ),
    );
  });
}

export function removeContainer(engine: Engine, name: string): Promise<void> {
  const container = engine.docker.getContainer(name);
  return tidy(engine, `the container ${name}`, (abortSignal) =>
    container.remove({ force: true, v: true, abortSignal }).catch((error) => {
      // It is removing itself, and its image cannot go until it has.
      if (statusOf(error) === 409) return container.wait({ condition: 'removed', abortSignal });
      throw error;
    }),
  );
}

export function removeImage(engine: Engine, name: string): Promise<void> {
  // Pruning would take the user's own image too, if that has no tag.
  return tidy(engine, `the image ${name}`, (abortSignal) =>
    engine.docker.getImage(name).remove({ noprune: true, abortSignal }),
  );
}

/** Removes what dead workers of this host left behind. */
export async function sweepOrphans(engine: Engine): Promise<void> {
  const filters = { label: [`${HOST_LABEL}=${thisHost()}`] };
  await tidy(engine, 'what earlier runs left behind', async (abortSignal) => {
    const containers = await engine.docker.listContainers({ all: true, filters, abortSignal });
    for (const { Id } of containers.filter(({ Labels }) => isOrphan(Labels))) await removeContainer(engine, Id);

    const images = await engine.docker.listImages({ filters, abortSignal });
    const tags = images.filter(({ Labels }) => isOrphan(Labels)).flatMap(({ RepoTags }) => RepoTags ?? []);
    for (const tag of tags.filter((name) => name.includes(`${SNAPSHOT_REPOSITORY}:`))) await removeImage(engine, tag);
  });
}
