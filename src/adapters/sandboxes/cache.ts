import { chmod, mkdir, readFile, utimes } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { Snapshot } from '../../core/ports/sandbox.js';
import type { BaseTree } from '../../core/ports/source.js';
import {
  type EntryRecord,
  FORMAT,
  idPrefix,
  leasesOf,
  listIds,
  MAX_AGE_MS,
  newId,
  pathsOfEntry,
  readState,
  retire,
} from './cache/entries.js';
import { type Keeper, type Shelving, sweep } from './cache/eviction.js';
import { takeLease } from './cache/leases.js';
import { changesBetween, manifestOf, manifestSchema, type Overlay } from './cache/manifest.js';
import { notesIn } from './cache/notes.js';
import { writeWhole } from './disk.js';
import { NO_NOTES } from './lifetime.js';

/** A place in the cache, safe from eviction until it is released or this process dies. */
interface Held {
  /** Names the payload, and is never used twice: 62 hex digits and dashes, which suit an image's tag. */
  readonly id: string;
  /** For a payload of files. Whoever wants it makes it; it goes with the entry. */
  readonly payloadFolder: string;
  /** Also evicts what is due, this entry included if it was never kept. Safe to repeat, and never throws. */
  release(): Promise<void>;
}

export interface KeptSnapshot extends Held {
  readonly installRecord: string | null;
  readonly notes: Snapshot['notes'];
  /** What turns the tree that was kept into this one, deletions included. */
  changesTo(tree: BaseTree): Promise<Overlay>;
  /** It is not found again, and stays until it is released. */
  forget(): Promise<void>;
  /** Releases an entry whose payload turns out to be gone or damaged, so that it is not found again. */
  discard(): Promise<void>;
}

export interface Reservation extends Held {
  /**
   * Call it once the payload is whole. The result is the same hold, so one `release` does for both. What has no key, or
   * is larger than the whole cache, is never found, takes no notes and goes when it is released.
   */
  keep(contents: { tree: BaseTree; installRecord: string | null; sizeBytes: number }): Promise<KeptSnapshot>;
}

/** One provider's part of the cache. A key must name all that the payload depends on, the repository included. */
export interface Shelf {
  /** An entry that is expired, damaged or in a newer format is not found. */
  find(key: string | null): Promise<KeptSnapshot | null>;
  /** Comes before the payload is made, so that what a crash leaves is removed. Throws `sandbox_unavailable`. */
  reserve(key: string | null): Promise<Reservation>;
}

/** The index of kept snapshots. Any number of processes may share its folder. */
export interface SnapshotCache {
  readonly folder: string;
  shelf(keeper: Keeper): Shelf;
}

/** Touches no file until something is looked for or reserved. */
export function snapshotCache(options: { folder: string; maxBytes: number; now?: () => number }): SnapshotCache {
  const { maxBytes, now = Date.now } = options;
  const folder = resolve(options.folder);
  return {
    folder,
    shelf(keeper) {
      const shelving = { ...keeper, folder, maxBytes, now };
      return { find: (key) => find(shelving, key), reserve: (key) => reserve(shelving, key) };
    },
  };
}

async function hold(shelving: Shelving, id: string): Promise<Held> {
  const endLease = await takeLease(leasesOf(shelving.folder), id);
  return {
    id,
    payloadFolder: pathsOfEntry(shelving.folder, id).payload,
    release: () =>
      endLease()
        .then(() => sweep(shelving))
        .catch(() => {}),
  };
}

function discard({ folder }: Shelving, held: Held): Promise<void> {
  return retire(folder, held.id).then(held.release, held.release);
}

async function idsFor({ folder, provider }: Shelving, key: string): Promise<string[]> {
  return (await listIds(folder)).filter((id) => id.startsWith(idPrefix(provider, key)));
}

function markUsed({ folder, now }: Shelving, id: string): Promise<void> {
  return utimes(pathsOfEntry(folder, id).record, now() / 1000, now() / 1000);
}

async function find(shelving: Shelving, key: string | null): Promise<KeptSnapshot | null> {
  if (key === null || shelving.maxBytes === 0) return null;
  for (const id of await idsFor(shelving, key).catch(() => [])) {
    const found = await take(shelving, id).catch(() => null);
    if (found) return found;
  }
  return null;
}

async function take(shelving: Shelving, id: string): Promise<KeptSnapshot | null> {
  const held = await hold(shelving, id);
  const state = await readState(shelving.folder, id);
  if (state.kind !== 'kept' || shelving.now() - state.record.createdAt > MAX_AGE_MS) {
    await held.release();
    return null;
  }
  try {
    const paths = pathsOfEntry(shelving.folder, id);
    const manifest = manifestSchema.parse(JSON.parse(await readFile(paths.manifest, 'utf8')));
    await markUsed(shelving, id);
    return {
      ...held,
      installRecord: state.record.installRecord,
      notes: notesIn(paths.notes),
      changesTo: (tree) => changesBetween(manifest, tree),
      forget: () => retire(shelving.folder, id).catch(() => {}),
      discard: () => discard(shelving, held),
    };
  } catch {
    await discard(shelving, held);
    return null;
  }
}

async function reserve(shelving: Shelving, key: string | null): Promise<Reservation> {
  const { folder, provider } = shelving;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await chmod(folder, 0o700);
    const held = await hold(shelving, newId(provider, key ?? ''));
    await mkdir(pathsOfEntry(folder, held.id).root);
    return { ...held, keep: (contents) => keep(shelving, held, key, contents) };
  } catch (cause) {
    throw new PatchPilotError(
      'sandbox_unavailable',
      `The folder for snapshots cannot be written: ${messageOf(cause)}`,
      'Set PATCHPILOT_HOME to a folder that you own, on a disk with room.',
      { cause },
    );
  }
}

async function keep(
  shelving: Shelving,
  held: Held,
  key: string | null,
  { tree, installRecord, sizeBytes }: Parameters<Reservation['keep']>[0],
): Promise<KeptSnapshot> {
  const { folder, provider, maxBytes, now } = shelving;
  const paths = pathsOfEntry(folder, held.id);
  const manifest = manifestOf(tree);

  async function publish(): Promise<boolean> {
    const text = JSON.stringify(manifest);
    const totalBytes = sizeBytes + Buffer.byteLength(text + (installRecord ?? ''));
    if (key === null || totalBytes > maxBytes) return false;
    // Another process may have installed the same at the same time.
    for (const id of await idsFor(shelving, key)) {
      if ((await readState(folder, id)).kind === 'kept') await retire(folder, id);
    }
    const record: EntryRecord = { format: FORMAT, provider, createdAt: now(), sizeBytes: totalBytes, installRecord };
    await writeWhole(paths.manifest, text);
    await writeWhole(paths.record, JSON.stringify(record));
    await markUsed(shelving, held.id);
    await sweep(shelving);
    return true;
  }

  // The payload is whole, so the run can go on even if the index cannot be written.
  const isKept = await publish().catch(() => false);
  return {
    ...held,
    installRecord,
    notes: isKept ? notesIn(paths.notes) : NO_NOTES,
    changesTo: (other) => changesBetween(manifest, other),
    forget: () => retire(folder, held.id).catch(() => {}),
    discard: () => discard(shelving, held),
  };
}
