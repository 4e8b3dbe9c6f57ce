import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { chmod, lstat, readdir, rename, rmdir, unlink, writeFile } from 'node:fs/promises';

export function ignoreMissing(error: NodeJS.ErrnoException): null {
  if (error.code === 'ENOENT') return null;
  throw error;
}

/** Looks at an entry without following it, and takes back any access that a command took from its owner. */
export async function reach(path: string | Buffer): Promise<Stats | null> {
  const stats = await lstat(path).catch(ignoreMissing);
  const needed = stats?.isDirectory() ? 0o700 : stats?.isFile() ? 0o400 : 0;
  if (stats && (stats.mode & needed) !== needed) await chmod(path, stats.mode | needed);
  return stats;
}

/** Removes whatever is at a path, read-only folders included. Names are bytes here, as not all are UTF-8. */
export async function removeAll(path: string | Buffer): Promise<void> {
  const stats = await reach(path);
  if (stats?.isDirectory()) {
    const names = (await readdir(path, 'buffer').catch(ignoreMissing)) ?? [];
    await Promise.all(names.map((name) => removeAll(Buffer.concat([Buffer.from(path), Buffer.from('/'), name]))));
    await rmdir(path).catch(ignoreMissing);
  } else if (stats) await unlink(path).catch(ignoreMissing);
}

/** Another process sees the old text or the new, never a part. */
export async function writeWhole(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomUUID()}.part`;
  await writeFile(draft, text, { mode: 0o600 });
  await rename(draft, path);
}
