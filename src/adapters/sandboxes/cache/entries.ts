import { createHash, randomBytes } from 'node:crypto';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ignoreMissing } from '../disk.js';

export const FORMAT = 1;
/** Dependencies that no lock file pins drift, so an install is repeated this often however much it is used. */
export const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

const recordSchema = z.object({
  format: z.literal(FORMAT),
  provider: z.string(),
  createdAt: z.number(),
  sizeBytes: z.number().nonnegative(),
  installRecord: z.string().nullable(),
});
export type EntryRecord = z.infer<typeof recordSchema>;

/** `unfinished` is also what an evicted entry and a damaged one are. */
export type EntryState =
  | { kind: 'kept'; record: EntryRecord; lastUsedAt: number }
  | { kind: 'newer'; lastUsedAt: number }
  | { kind: 'unfinished' };

/** An entry is a folder. It counts from when its record is written until that is removed; the record's time is its last use. */
export function pathsOfEntry(cacheFolder: string, id: string) {
  const root = join(cacheFolder, id);
  return {
    root,
    record: join(root, 'entry.json'),
    manifest: join(root, 'manifest.json'),
    notes: join(root, 'notes'),
    payload: join(root, 'payload'),
  };
}

export function leasesOf(cacheFolder: string): string {
  return join(cacheFolder, 'leases');
}

const digest = (text: string, length: number) => createHash('sha256').update(text).digest('hex').slice(0, length);

/** An id names its provider and its key, so that even an entry with no record can be told apart and removed. */
export function idPrefix(provider: string, key?: string): string {
  return `${digest(provider, 8)}-${key === undefined ? '' : `${digest(key, 40)}-`}`;
}

export function newId(provider: string, key: string): string {
  return idPrefix(provider, key) + randomBytes(6).toString('hex');
}

export async function listIds(cacheFolder: string): Promise<string[]> {
  const names = (await readdir(cacheFolder).catch(ignoreMissing)) ?? [];
  return names.filter((name) => /^[0-9a-f]{8}-[0-9a-f]{40}-[0-9a-f]{12}$/.test(name));
}

export async function readState(cacheFolder: string, id: string): Promise<EntryState> {
  const path = pathsOfEntry(cacheFolder, id).record;
  try {
    const json: unknown = JSON.parse(await readFile(path, 'utf8'));
    const lastUsedAt = (await stat(path)).mtimeMs;
    if (z.object({ format: z.number().gt(FORMAT) }).safeParse(json).success) return { kind: 'newer', lastUsedAt };
    return { kind: 'kept', record: recordSchema.parse(json), lastUsedAt };
  } catch {
    return { kind: 'unfinished' };
  }
}

/** Nobody finds the entry from now on. Those who already use it carry on. */
export function retire(cacheFolder: string, id: string): Promise<void> {
  return rm(pathsOfEntry(cacheFolder, id).record, { force: true });
}
