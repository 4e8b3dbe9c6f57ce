import { PatchPilotError } from '../../../core/errors.js';
import { HOST_LABEL, isOrphan, thisHost } from '../owner.js';
import { bounded, type Engine, engineWords, statusOf } from './engine.js';
import { abandonedNames, KEEPER_LABEL } from './kept.js';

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

/** Removes what dead workers of this host left behind, and kept images whose index has been deleted. */
export async function sweepOrphans(engine: Engine): Promise<void> {
  const { docker } = engine;
  const ofThisHost = (label: string) => ({ label: [`${label}=${thisHost()}`] });
  await tidy(engine, 'what earlier runs left behind', async (abortSignal) => {
    const [containers, owned, kept] = await Promise.all([
      docker.listContainers({ all: true, filters: ofThisHost(HOST_LABEL), abortSignal }),
      docker.listImages({ filters: ofThisHost(HOST_LABEL), abortSignal }),
      docker.listImages({ filters: ofThisHost(KEEPER_LABEL), abortSignal }),
    ]);
    for (const { Id } of containers.filter(({ Labels }) => isOrphan(Labels))) await removeContainer(engine, Id);

    const tags = owned.filter(({ Labels }) => isOrphan(Labels)).flatMap(({ RepoTags }) => RepoTags ?? []);
    for (const tag of tags.filter((name) => name.includes(`${SNAPSHOT_REPOSITORY}:`))) await removeImage(engine, tag);

    for (const { Labels, RepoTags } of kept) {
      for (const name of await abandonedNames(Labels, RepoTags ?? [])) await removeUnlessInUse(engine, name);
    }
  });
}

/** A run may outlive its home. The engine then refuses, and a later sweep succeeds. */
function removeUnlessInUse(engine: Engine, name: string): Promise<void> {
  return tidy(engine, `the image ${name}`, (abortSignal) =>
    engine.docker
      .getImage(name)
      .remove({ noprune: true, abortSignal })
      .catch((error) => (statusOf(error) === 409 ? null : Promise.reject(error))),
  );
}
