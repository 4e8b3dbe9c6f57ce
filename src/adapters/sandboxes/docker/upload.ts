import type { Readable } from 'node:stream';
import { type Header, type Pack, pack } from 'tar-stream';
import { parentFolders } from '../../../core/paths.js';
import type { PlacedFile } from '../files.js';
import type { Container } from './container.js';
import { TRANSFER_TIMEOUT_MS } from './engine.js';
import { USER_ID } from './layout.js';

/** The name is an absolute path. The commands' user is the owner unless another is given. */
export type ArchiveEntry = Partial<Header> & { name: string; bytes?: Buffer };
type Many<T> = Iterable<T> | AsyncIterable<T>;

export const folderEntry = (name: string): ArchiveEntry => ({ name, type: 'directory', mode: 0o755 });

/**
 * Each file comes after all its parents. The engine would give a missing parent to root and would follow a link in a
 * parent's place, but it replaces such a link with a folder that the archive lists.
 */
export async function* entriesOf(folder: string, files: Many<PlacedFile>): AsyncIterable<ArchiveEntry> {
  yield folderEntry(folder);
  const listed = new Set<string>();
  for await (const { path, mode, bytes } of files) {
    for (const parent of parentFolders(path).filter((name) => !listed.has(name))) {
      listed.add(parent);
      yield folderEntry(`${folder}/${parent}`);
    }
    if (listed.has(path)) listed.clear();
    const name = `${folder}/${path}`;
    if (mode === '120000') yield { name, type: 'symlink', linkname: bytes.toString() };
    else yield { name, type: 'file', mode: mode === '100755' ? 0o755 : 0o644, bytes };
  }
}

async function fill(archive: Pack, entries: Many<ArchiveEntry>, mtime: Date): Promise<void> {
  for await (const { name, bytes = Buffer.alloc(0), ...rest } of entries) {
    const header = { name: name.slice(1), uid: USER_ID, gid: USER_ID, mtime, ...rest };
    await new Promise<void>((resolve, reject) => {
      archive.entry(header, bytes, (error) => (error ? reject(error) : resolve())).on('error', reject);
    });
  }
  archive.finalize();
}

/** Streams entries into the container, in place of whatever is in their way. */
export function upload(container: Container, entries: Many<ArchiveEntry>, mtime = new Date()): Promise<void> {
  return container.use(async (abortSignal) => {
    const archive = pack();
    // Without this, a failed request would leave the source of the entries waiting for ever.
    abortSignal.addEventListener('abort', () => archive.destroy());
    await Promise.all([
      container.api.putArchive(archive as unknown as Readable, { path: '/', abortSignal }),
      fill(archive, entries, mtime),
    ]);
  }, TRANSFER_TIMEOUT_MS);
}
