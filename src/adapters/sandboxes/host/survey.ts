import {
  chmodSync,
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  type Stats,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { bytesOf, type Relocation } from './relocation.js';

const CHUNK_BYTES = 1024 * 1024;
const MAX_BUSY_MS = 20;
/** A zip file's checksums and a Mach-O program's signature would not survive an edit. */
const SEALED = ['504b0304', 'cffaedfe'];

/** Every entry, parents first. Synchronous calls are several times as quick, so it uses them and pauses often. */
async function walk(top: string, names: string[], visit: (path: string, stats: Stats) => void, signal: AbortSignal) {
  const pending = [...names];
  let busySince = performance.now();
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const location = bytesOf(top, path);
    const stats = lstatSync(location);
    visit(path, stats);
    if (stats.isDirectory()) for (const name of readdirSync(location, 'latin1')) pending.push(`${path}/${name}`);
    if (performance.now() - busySince < MAX_BUSY_MS) continue;
    await setImmediate();
    signal.throwIfAborted();
    busySince = performance.now();
  }
}

function offsetsOf(token: string, file: Buffer, chunk: Buffer): number[] {
  const offsets: number[] = [];
  const fd = openSync(file, 'r');
  try {
    // Chunks overlap by one byte less than the token, so each occurrence lies whole in exactly one.
    for (let start = 0; ; start += chunk.length - token.length + 1) {
      const bytes = chunk.subarray(0, readSync(fd, chunk, 0, chunk.length, start));
      if (start === 0 && SEALED.includes(bytes.toString('hex', 0, 4))) return [];
      for (let at = bytes.indexOf(token); at >= 0; at = bytes.indexOf(token, at + 1)) offsets.push(start + at);
      if (bytes.length < chunk.length) return offsets;
    }
  } finally {
    closeSync(fd);
  }
}

/**
 * Readies installed folders to be copied: their owner may read all of them, and sockets and pipes go. Measures them, and
 * finds where `token` occurs, if there is one. No process may be at work in them.
 */
export async function survey(
  top: string,
  names: string[],
  token: string | null,
  signal: AbortSignal,
): Promise<{ sizeBytes: number; relocation: Relocation | null }> {
  const relocation: Relocation | null = token === null ? null : { token, files: [], links: [], names: [] };
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const counted = new Set<number>();
  let sizeBytes = 0;

  function search({ token, files, links, names }: Relocation, path: string, stats: Stats): void {
    const location = bytesOf(top, path);
    if (basename(path).includes(token)) names.push(path);
    if (stats.isSymbolicLink() && readlinkSync(location, 'latin1').includes(token)) links.push(path);
    if (!stats.isFile()) return;
    const offsets = offsetsOf(token, location, chunk);
    const modifiedAt = stats.mtimeMs / 1000;
    if (offsets.length > 0) files.push({ path, offsets, modifiedAt });
    // Node cannot set nanoseconds. With every time rounded alike, an edited file keeps its place in the order.
    utimesSync(location, modifiedAt, modifiedAt);
  }

  function visit(path: string, stats: Stats): void {
    const location = bytesOf(top, path);
    const needed = stats.isDirectory() ? 0o700 : stats.isFile() ? 0o400 : 0;
    if (needed === 0 && !stats.isSymbolicLink()) {
      unlinkSync(location);
      return;
    }
    if ((stats.mode & needed) !== needed) chmodSync(location, stats.mode | needed);
    if (!counted.has(stats.ino)) sizeBytes += Math.max(stats.size, stats.blocks * 512);
    if (stats.nlink > 1) counted.add(stats.ino);
    if (relocation) search(relocation, path, stats);
  }

  await walk(top, names, visit, signal);
  return { sizeBytes, relocation };
}
