import { stat } from 'node:fs/promises';
import { pathsOfEntry } from '../cache/entries.js';
import type { Shelf } from '../cache.js';
import { ownerLabels, thisHost } from '../owner.js';
import { bounded, type Engine, statusOf } from './engine.js';

const KEPT_REPOSITORY = 'patchpilot-kept';
/** The machine that holds a kept image's index entry, and the entry's folder there. */
export const KEEPER_LABEL = 'patchpilot.kept.host';
const ENTRY_LABEL = 'patchpilot.kept.entry';

/** For an image that is made from a kept one, and must not pass for it. */
export const NOT_KEPT = { [KEEPER_LABEL]: '', [ENTRY_LABEL]: '' };

export const keptName = (id: string) => `${KEPT_REPOSITORY}:${id}`;

/** No process owns it. A label cannot be removed, so the owner's are emptied, and no container inherits a dead owner. */
export function keptImage({ cache }: Engine, id: string) {
  const noOwner = Object.fromEntries(Object.keys(ownerLabels()).map((name) => [name, '']));
  const keeper = { [KEEPER_LABEL]: thisHost(), [ENTRY_LABEL]: pathsOfEntry(cache.folder, id).root };
  return { repo: KEPT_REPOSITORY, tag: id, labels: { ...noOwner, ...keeper } };
}

/** Each engine has its own shelf, so that none takes another's entry for a pruned image. */
export function shelfOf({ cache, docker, address }: Engine): Shelf {
  const remove = (id: string) =>
    bounded((abortSignal) => docker.getImage(keptName(id)).remove({ noprune: true, abortSignal }));
  return cache.shelf({
    provider: `docker ${address}`,
    async removePayload(id) {
      await remove(id).catch((error) => (statusOf(error) === 404 ? null : Promise.reject(error)));
    },
  });
}

/**
 * The names of a kept image whose index entry has surely gone, whichever home it was in. The entry's folder is made
 * before the image and removed after it. A folder that this user may not look at is not known to have gone.
 */
export async function abandonedNames(labels: Record<string, string>, names: string[]): Promise<string[]> {
  const entry = labels[ENTRY_LABEL];
  if (!entry || labels[KEEPER_LABEL] !== thisHost()) return [];
  const hasGone = await stat(entry).then(
    () => false,
    (error: NodeJS.ErrnoException) => error.code === 'ENOENT',
  );
  return hasGone ? names.filter((name) => name.includes(`${KEPT_REPOSITORY}:`)) : [];
}
