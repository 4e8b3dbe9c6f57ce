import { PatchPilotError } from '../../core/errors.js';
import { ForbiddenPathError } from '../../core/forbidden-path.js';
import { blobId, type FileMode, type Patch } from '../../core/patch.js';
import { isTreePath } from '../../core/paths.js';
import type { Base, BaseTree } from '../../core/ports/source.js';
import { listSome } from '../../core/text.js';
import { applyDiff } from './apply-diff.js';
import type { Git } from './git.js';
import { ABSENT, GITLINK, type IndexEntry, listTree, withBytes, writeTree } from './objects.js';
import { createScratch, type Scratch } from './scratch.js';

/** What a source knows of the tree that it stored. */
interface Stored extends Omit<Base, 'notes'> {
  origin: string;
  /** Where the tree lies in the user's repository, with a final slash. */
  prefix?: string;
  notes?: string[];
  history?: BaseTree['history'];
  /** Other repositories whose files are in the tree. */
  includedSubmodules?: string[];
}

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(ext-.*\r?\n)*oid sha256:/;
const LFS_POINTER_BYTES = { least: 120, most: 400 };

/** Has `store` put a tree in a new scratch repository, and opens it. On failure nothing is left behind. */
export async function buildTree(signal: AbortSignal, store: (scratch: Scratch) => Promise<Stored>): Promise<BaseTree> {
  const scratch = await createScratch(signal);
  try {
    return await openTree(scratch, await store(scratch), signal);
  } catch (error) {
    await scratch.dispose();
    throw error;
  }
}

/** Passes a tree on, unless there is nothing in it to work on. */
export async function refuseEmpty(tree: BaseTree, name: string): Promise<BaseTree> {
  if (tree.entries.size > 0) return tree;
  await tree.dispose();
  throw new PatchPilotError(
    'repository_empty',
    `${name} has no files to work on.`,
    'Check that this is the right place, and that its files are there and not ignored by git.',
  );
}

/** A patch's paths are strings that any file system must take, so other names cannot be worked on. */
export function isUsablePath(path: string): boolean {
  return isTreePath(path) && !path.includes('\ufffd');
}

export function noteOn(what: string, paths: readonly string[]): string[] {
  return paths.length > 0 ? [`${what}: ${listSome(paths, 10)}.`] : [];
}

export function noteOnUnusable(paths: readonly string[]): string[] {
  return noteOn('Left out, because their names are not UTF-8 or not safe on every system', paths);
}

async function openTree(scratch: Scratch, stored: Stored, signal: AbortSignal): Promise<BaseTree> {
  const { origin, prefix = '', includedSubmodules = [], notes = [], history = async () => [], ...base } = stored;
  // This is also where git refuses a forged tree, with an entry named `..` or `.git`.
  await scratch.loadIndex(base.tree, signal);
  const { entries, gitlinks, unusable } = sortOut(await listTree(scratch.git(signal), base.tree));
  const allNotes = [
    ...notes,
    ...noteOn('The files of these submodules are absent', gitlinks),
    ...noteOn('These are Git LFS pointers, without their content', await findLfsPointers(scratch.git(signal), entries)),
    ...noteOnUnusable(unusable),
  ];

  const tree: BaseTree = {
    base: { ...base, notes: allNotes },
    origin,
    entries,
    submodules: [...gitlinks, ...includedSubmodules].sort(),
    async read(path) {
      const entry = entries.get(path);
      return entry ? { mode: entry.mode, bytes: await scratch.git().run(['cat-file', 'blob', entry.blobId]) } : null;
    },
    history,
    async *files(paths) {
      for await (const { path, mode, bytes } of withBytes(scratch.git(), chosenFrom(entries, paths)))
        yield { path, mode, bytes };
    },
    applyDiff: (diff) => scratch.withIndex((git) => applyDiff(git, tree, diff, prefix)),
    hashWith: (patch) => scratch.withIndex((git) => writeTree(git, indexChanges(patch))),
    dispose: scratch.dispose,
  };
  return tree;
}

export function sortOut(listing: readonly (IndexEntry & { size: number })[]) {
  const entries = new Map<string, { mode: FileMode; blobId: string; size: number }>();
  const gitlinks: string[] = [];
  const unusable: string[] = [];
  for (const { path, mode, id, size } of listing) {
    if (mode === GITLINK) gitlinks.push(path);
    else if (isUsablePath(path)) entries.set(path, { mode: mode as FileMode, blobId: id, size });
    else unusable.push(path);
  }
  return { entries, gitlinks, unusable };
}

export function chosenFrom<Entry>(entries: ReadonlyMap<string, Entry>, paths: readonly string[] = [...entries.keys()]) {
  return paths.flatMap((path) => {
    const entry = entries.get(path);
    return entry ? [{ path, ...entry }] : [];
  });
}

async function findLfsPointers(git: Git, entries: BaseTree['entries']): Promise<string[]> {
  const { least, most } = LFS_POINTER_BYTES;
  const candidates = chosenFrom(entries).filter(({ size }) => size >= least && size <= most);
  const pointers: string[] = [];
  for await (const { path, bytes } of withBytes(git, candidates)) {
    if (LFS_POINTER.test(bytes.toString('latin1'))) pointers.push(path);
  }
  return pointers;
}

/** Deletions come first, to make room for a file that takes the place of a folder. */
function indexChanges(patch: Patch): IndexEntry[] {
  // Git would skip such a path without failing, and the hash would be that of another tree.
  const forbidden = patch.find(({ path }) => !isTreePath(path));
  if (forbidden) throw new ForbiddenPathError(forbidden.path);
  return [
    ...patch.flatMap(({ path, after }): IndexEntry[] => (after ? [] : [{ path, mode: ABSENT, id: '0'.repeat(40) }])),
    ...patch.flatMap(({ path, after }) => (after ? [{ path, mode: after.mode, id: blobId(after.bytes) }] : [])),
  ];
}
