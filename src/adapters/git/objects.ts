import { PatchPilotError } from '../../core/errors.js';
import { blobId, type FileMode, type FileState } from '../../core/patch.js';
import { type Git, lineOf, recordsOf } from './git.js';

/** The mode of a submodule's pointer. */
export const GITLINK = '160000';
/** The mode that takes a path out of an index. */
export const ABSENT = '000000';

export interface IndexEntry {
  path: string;
  mode: FileMode | typeof GITLINK | typeof ABSENT;
  id: string;
}

type NamedFile = FileState & { path: string };

const NEWLINE = Buffer.from('\n');

export async function listTree(git: Git, tree: string): Promise<(IndexEntry & { size: number })[]> {
  return recordsOf(await git.run(['ls-tree', '-r', '-z', '--long', '--full-tree', tree])).map((record) => {
    const tab = record.indexOf('\t');
    const [mode, , id = '', size] = record.slice(0, tab).split(/ +/);
    return { path: record.slice(tab + 1), mode: mode as IndexEntry['mode'], id, size: Number(size) || 0 };
  });
}

/** Gives each item its blob's bytes, in order, through one process and with one blob in memory at a time. */
export async function* withBytes<T extends { blobId: string }>(
  git: Git,
  items: readonly T[],
): AsyncGenerator<T & { bytes: Buffer }> {
  if (items.length === 0) return;
  const request = items.map((item) => `${item.blobId}\n`).join('');
  let index = 0;
  for await (const bytes of splitBatch(git.stream(['cat-file', '--batch', '--buffer'], request))) {
    yield { ...(items[index++] as T), bytes };
  }
}

/** `cat-file --batch` answers each request with `<id> blob <size>\n<bytes>\n`. */
async function* splitBatch(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending = Buffer.alloc(0);
  let body: Buffer | undefined;
  let filled = 0;
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length > 0) {
      if (!body) {
        const end = pending.indexOf(NEWLINE);
        if (end < 0) break;
        body = Buffer.alloc(sizeIn(pending.toString('latin1', 0, end)) + NEWLINE.length);
        filled = 0;
        pending = pending.subarray(end + 1);
      }
      const copied = pending.copy(body, filled);
      filled += copied;
      pending = pending.subarray(copied);
      if (filled < body.length) break;
      yield body.subarray(0, -NEWLINE.length);
      body = undefined;
    }
  }
}

function sizeIn(header: string): number {
  const size = /^\w+ blob (\d+)$/.exec(header)?.[1];
  if (size) return Number(size);
  throw new PatchPilotError(
    'source_failed',
    `The private copy of the repository is damaged: git answered "${header}".`,
    'Check that nothing empties the temporary folder during a run, then try again.',
  );
}

/** Stores the files through one process, taking one at a time, and returns the hash of a tree of them. */
export async function importTree(
  git: Git,
  files: Iterable<NamedFile> | AsyncIterable<NamedFile>,
  gitlinks: readonly IndexEntry[] = [],
): Promise<string> {
  const entries = [...gitlinks];
  async function* commands() {
    for await (const { path, mode, bytes } of files) {
      entries.push({ path, mode, id: blobId(bytes) });
      yield Buffer.concat([Buffer.from(`blob\ndata ${bytes.length}\n`), bytes, NEWLINE]);
    }
  }
  // The copy is short-lived: one pack, with no deltas and the quickest compression.
  const settings = ['-c', 'pack.compression=1', '-c', 'fastimport.unpackLimit=0'];
  await git.run([...settings, 'fast-import', '--quiet', '--depth=0'], commands());
  return writeTree(git, entries);
}

/** Puts the entries in the index, in their order, and returns its hash. Their blobs need not be stored. */
export async function writeTree(git: Git, entries: readonly IndexEntry[]): Promise<string> {
  const records = entries.map(({ path, mode, id }) => `${mode} ${id}\t${path}\0`);
  await git.run(['update-index', '-z', '--index-info'], records.join(''));
  return lineOf(await git.run(['write-tree', '--missing-ok']));
}
