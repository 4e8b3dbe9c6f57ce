import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Snapshot } from '../../../core/ports/sandbox.js';
import { ignoreMissing, writeWhole } from '../disk.js';

const MAX_NOTES = 64;

/** Newest first. */
async function listNotes(folder: string): Promise<{ path: string; size: number; mtimeMs: number }[]> {
  const paths = ((await readdir(folder).catch(ignoreMissing)) ?? []).map((name) => join(folder, name));
  const notes = paths.map(async (path) => {
    const stats = await stat(path).catch(ignoreMissing);
    return stats ? [{ path, size: stats.size, mtimeMs: stats.mtimeMs }] : [];
  });
  return (await Promise.all(notes)).flat().sort((a, b) => b.mtimeMs - a.mtimeMs);
}

export async function sizeOfNotes(folder: string): Promise<number> {
  return (await listNotes(folder)).reduce((sum, { size }) => sum + size, 0);
}

/** A note only saves work, so one that cannot be written or read back whole is simply not there. */
export function notesIn(folder: string): Snapshot['notes'] {
  const pathOf = (name: string) => join(folder, createHash('sha256').update(name).digest('hex'));
  async function write(name: string, text: string): Promise<void> {
    await mkdir(folder).catch(() => {});
    await writeWhole(pathOf(name), JSON.stringify(text));
    const others = (await listNotes(folder)).filter(({ path }) => path !== pathOf(name));
    for (const { path } of others.slice(MAX_NOTES - 1)) await rm(path, { force: true });
  }
  async function read(name: string): Promise<string | null> {
    const text: unknown = JSON.parse(await readFile(pathOf(name), 'utf8'));
    return typeof text === 'string' ? text : null;
  }
  return { get: (name) => read(name).catch(() => null), set: (name, text) => write(name, text).catch(() => {}) };
}
