import { blobId, type Patch, toPatch } from './patch.js';
import type { BaseTree } from './ports/source.js';

/** A tree as it is once some of its files are edited. It lasts as long as the tree does. */
export async function treeWith(tree: BaseTree, edits: Patch): Promise<BaseTree> {
  const edited = new Map(edits.flatMap(({ path, after }) => (after ? [[path, after] as const] : [])));
  const entries = new Map(tree.entries);
  for (const [path, { mode, bytes }] of edited) entries.set(path, { mode, blobId: blobId(bytes), size: bytes.length });
  return {
    ...tree,
    base: { ...tree.base, tree: await tree.hashWith(edits), commit: null },
    entries,
    read: async (path) => edited.get(path) ?? tree.read(path),
    async *files(paths) {
      for await (const file of tree.files(paths)) yield { ...file, ...edited.get(file.path) };
    },
    hashWith: (patch) => tree.hashWith(followedBy(edits, patch)),
  };
}

/** One patch that does what these two do in turn. */
export function followedBy(first: Patch, second: Patch): Patch {
  const earlier = new Map(first.map((change) => [change.path, change]));
  return toPatch([
    ...first,
    ...second.map((change) => ({ ...(earlier.get(change.path) ?? change), after: change.after })),
  ]);
}

/** What is left of a patch to do once `first` is applied. That includes undoing whatever of `first` it lacks. */
export function remainderAfter(first: Patch, whole: Patch): Patch {
  return followedBy(
    first.map(({ path, before, after }) => ({ path, before: after, after: before })),
    whole,
  );
}
