import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { MapCache } from '../../core/ports/map-cache.js';

const MAX_BYTES = 256 * 2 ** 20;
/** No repository may push out all the others. */
const REPOSITORIES_THAT_FIT = 8;
const FORMAT = 'patchpilot-map-1';

const digest = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');
const headerFor = (body: Buffer) => `${FORMAT} ${digest(body)}\n`;

/**
 * One file for each repository: a checksum, then a line for each entry. A file is replaced whole, so processes need no
 * lock: the last to write wins, and what the others had added is read again.
 */
export function mapCache(folder: string, maxBytes = MAX_BYTES): MapCache {
  const pathOf = (origin: string) => join(folder, digest(origin));
  return {
    load: (origin) => readEntries(pathOf(origin)).catch(() => new Map()),
    async save(origin, entries) {
      try {
        await mkdir(folder, { recursive: true, mode: 0o700 });
        await writeEntries(pathOf(origin), entries, maxBytes / REPOSITORIES_THAT_FIT);
        await evict(folder, maxBytes);
      } catch {
        // A full or read-only disk costs the next run time, and nothing else.
      }
    },
  };
}

async function readEntries(path: string): Promise<Map<string, string>> {
  const bytes = await readFile(path);
  const bodyStart = bytes.indexOf('\n') + 1;
  const entries = new Map<string, string>();
  if (bytes.toString('latin1', 0, bodyStart) !== headerFor(bytes.subarray(bodyStart))) return entries;
  const lines = bytes.toString('utf8', bodyStart).split('\n');
  for (let index = 1; index < lines.length; index += 2) entries.set(lines[index - 1] ?? '', lines[index] ?? '');
  // Eviction goes by the time of the last use.
  await utimes(path, new Date(), new Date()).catch(() => {});
  return entries;
}

async function writeEntries(path: string, entries: ReadonlyMap<string, string>, maxBytes: number): Promise<void> {
  const records: string[] = [];
  let size = 0;
  for (const [key, value] of entries) {
    const record = `${key}\n${value}\n`;
    size += Buffer.byteLength(record);
    if (size > maxBytes) break;
    records.push(record);
  }
  const body = Buffer.from(records.join(''));
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, [headerFor(body), body]);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** The least recently used go first, and so in time do the drafts that a killed process left. */
async function evict(folder: string, maxBytes: number): Promise<void> {
  const found = await Promise.all(
    (await readdir(folder)).map(async (name) => {
      const { size = 0, mtimeMs = 0 } = (await stat(join(folder, name)).catch(() => undefined)) ?? {};
      return { name, size, mtimeMs };
    }),
  );
  let total = 0;
  for (const { name, size } of found.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    total += size;
    if (total > maxBytes) await rm(join(folder, name), { force: true });
  }
}
