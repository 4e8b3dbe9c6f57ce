import { PatchPilotError } from '../../../core/errors.js';
import { type GoneMarks, HOST_LABEL, isOrphan, ownerMark, thisHost } from '../owner.js';
import { connectionOptions } from './connection.js';
import { bounded, type Engine, engineWords, statusOf } from './engine.js';
import { abandonedNames, KEEPER_LABEL } from './kept.js';

export const SNAPSHOT_REPOSITORY = 'patchpilot-snapshot';

type Remover = Pick<Engine, 'docker' | 'onError'>;

/** Never throws. What is already gone counts as removed. */
async function tidy(
  engine: Remover,
  what: string,
  work: (abortSignal: AbortSignal) => Promise<unknown>,
): Promise<void> {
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

export function removeContainer(engine: Remover, name: string): Promise<void> {
  const container = engine.docker.getContainer(name);
  return tidy(engine, `the container ${name}`, (abortSignal) =>
    container.remove({ force: true, v: true, abortSignal }).catch((error) => {
      // It is removing itself, and its image cannot go until it has.
      if (statusOf(error) === 409) return container.wait({ condition: 'removed', abortSignal });
      throw error;
    }),
  );
}

export function removeImage(engine: Remover, name: string): Promise<void> {
  // Pruning would take the user's own image too, if that has no tag.
  return tidy(engine, `the image ${name}`, (abortSignal) =>
    engine.docker.getImage(name).remove({ noprune: true, abortSignal }),
  );
}

/** Removes what dead workers of this host left behind, and kept images whose index has been deleted. */
export async function sweepOrphans(engine: Remover): Promise<void> {
  const { docker } = engine;
  const ofThisHost = (label: string) => ({ label: [`${label}=${thisHost()}`] });
  await tidy(engine, 'what earlier runs left behind', async (abortSignal) => {
    const [owned, kept] = await Promise.all([
      listOwned(engine, ofThisHost(HOST_LABEL), abortSignal),
      docker.listImages({ filters: ofThisHost(KEEPER_LABEL), abortSignal }),
    ]);
    for (const { labels, remove } of owned) if (isOrphan(labels)) await remove();
    for (const { Labels, RepoTags } of kept) {
      for (const name of await abandonedNames(Labels, RepoTags ?? [])) await removeUnlessInUse(engine, name);
    }
  });
}

/** Removes the containers and images of workers that are gone, under whichever host name they used this engine. */
export async function sweepEngine(
  env: NodeJS.ProcessEnv,
  goneMarks: GoneMarks,
  onError: Engine['onError'],
): Promise<void> {
  const { default: Client } = await import('dockerode');
  const engine = { docker: new Client(connectionOptions(env)), onError };
  const owned = await bounded((abortSignal) => listOwned(engine, { label: [HOST_LABEL] }, abortSignal));
  const gone = await goneMarks();
  for (const { labels, remove } of owned) if (gone.has(ownerMark(labels))) await remove();
}

/** Containers come first, since an image cannot go while one uses it. */
async function listOwned(engine: Remover, filters: { label: string[] }, abortSignal: AbortSignal) {
  const [containers, images] = await Promise.all([
    engine.docker.listContainers({ all: true, filters, abortSignal }),
    engine.docker.listImages({ filters, abortSignal }),
  ]);
  return [
    ...containers.map(({ Id, Labels }) => ({ labels: Labels, remove: () => removeContainer(engine, Id) })),
    ...images.flatMap(({ RepoTags, Labels }) =>
      (RepoTags ?? [])
        .filter((tag) => tag.includes(`${SNAPSHOT_REPOSITORY}:`))
        .map((tag) => ({ labels: Labels, remove: () => removeImage(engine, tag) })),
    ),
  ];
}

/** A run may outlive its home. The engine then refuses, and a later sweep succeeds. */
function removeUnlessInUse(engine: Remover, name: string): Promise<void> {
  return tidy(engine, `the image ${name}`, (abortSignal) =>
    engine.docker
      .getImage(name)
      .remove({ noprune: true, abortSignal })
      .catch((error) => (statusOf(error) === 409 ? null : Promise.reject(error))),
  );
}
