import { existsSync } from 'node:fs';
import { removeAll } from '../disk.js';
import { idPrefix, leasesOf, listIds, MAX_AGE_MS, pathsOfEntry, readState, retire } from './entries.js';
import { leasedIds } from './leases.js';
import { sizeOfNotes } from './notes.js';

export interface Keeper {
  /** Two keepers with one name must be able to use and remove each other's payloads. */
  provider: string;
  /** For a payload outside the entry's folder. Succeeds if there is none; if it throws, it is called again later. */
  removePayload?(id: string): Promise<void>;
}

export interface Shelving extends Keeper {
  folder: string;
  maxBytes: number;
  now(): number;
}

/** Removes what is unfinished or expired, then the least recently used until the rest fits, sparing all that is in use. */
export async function sweep(shelving: Shelving): Promise<void> {
  const { folder, maxBytes, provider, now } = shelving;
  // Another provider's payload can be removed only where it is a folder. The rest is left to that provider's limit.
  const ids = (await listIds(folder)).filter(
    (id) => id.startsWith(idPrefix(provider)) || existsSync(pathsOfEntry(folder, id).payload),
  );
  // A maker takes its lease before it makes the folder, and gives it up after it has written the record.
  const inUse = await leasedIds(leasesOf(folder));
  const kept: { id: string; sizeBytes: number; lastUsedAt: number }[] = [];
  for (const id of ids) {
    const state = await readState(folder, id);
    if (state.kind === 'kept' && now() - state.record.createdAt <= MAX_AGE_MS) {
      const sizeBytes = state.record.sizeBytes + (await sizeOfNotes(pathsOfEntry(folder, id).notes));
      kept.push({ id, sizeBytes, lastUsedAt: state.lastUsedAt });
    } else if (!inUse.has(id) && (state.kind !== 'newer' || now() - state.lastUsedAt > MAX_AGE_MS)) {
      await evict(shelving, id);
    }
  }

  let totalBytes = kept.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
  for (const { id, sizeBytes } of kept.sort((a, b) => a.lastUsedAt - b.lastUsedAt)) {
    if (totalBytes <= maxBytes) return;
    if (inUse.has(id)) continue;
    await evict(shelving, id);
    totalBytes -= sizeBytes;
  }
}

/**
 * A user takes a lease and then reads the record; this removes the record and then reads the leases. So one of the two
 * always sees the other, with no lock for a crash to leave behind.
 */
async function evict({ folder, provider, removePayload }: Shelving, id: string): Promise<void> {
  try {
    await retire(folder, id);
    if ((await leasedIds(leasesOf(folder))).has(id)) return;
    if (id.startsWith(idPrefix(provider))) await removePayload?.(id);
    await removeAll(pathsOfEntry(folder, id).root);
  } catch {
    // Its folder stays, so the next sweep tries again.
  }
}
