import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ignoreMissing, writeWhole } from '../disk.js';
import { isOrphan, ownerLabels } from '../owner.js';

/** Longer than any run. It ends the leases of a machine whose processes cannot be seen from here. */
const MAX_LEASE_MS = 2 * 24 * 60 * 60 * 1000;

/** Marks an entry as in use until the returned function is called, or this process dies. */
export async function takeLease(folder: string, id: string): Promise<() => Promise<void>> {
  const path = join(folder, `${id}.${randomUUID()}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeWhole(path, JSON.stringify(ownerLabels()));
  return () => rm(path, { force: true });
}

async function isAbandoned(path: string): Promise<boolean> {
  try {
    if (Date.now() - (await stat(path)).mtimeMs > MAX_LEASE_MS) return true;
    return isOrphan(z.record(z.string(), z.string()).parse(JSON.parse(await readFile(path, 'utf8'))));
  } catch {
    // It is being written, or has just been given up.
    return false;
  }
}

/** The ids of the entries in use. Removes the leases of dead processes on the way. */
export async function leasedIds(folder: string): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const name of (await readdir(folder).catch(ignoreMissing)) ?? []) {
    if (await isAbandoned(join(folder, name))) await rm(join(folder, name), { force: true });
    else ids.add(name.slice(0, name.indexOf('.')));
  }
  return ids;
}
