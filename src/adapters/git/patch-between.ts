import { type FileState, MAX_PATCH_BYTES, type Patch, toPatch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import { patchTooLarge, submoduleChanged } from './apply-diff.js';

/** Each `read` starts a process; past this many, one pass over the whole tree is quicker. */
const MOST_SINGLE_READS = 100;

/** The patch that turns one tree into the other. Throws `patch_invalid` if no patch can. */
export async function patchBetween(base: BaseTree, head: BaseTree): Promise<Patch> {
  const paths = [...new Set([...base.entries.keys(), ...head.entries.keys()])].filter((path) => {
    const [before, after] = [base.entries.get(path), head.entries.get(path)];
    return before?.blobId !== after?.blobId || before?.mode !== after?.mode;
  });
  const size = paths.reduce((sum, path) => sum + (head.entries.get(path)?.size ?? 0), 0);
  if (size > MAX_PATCH_BYTES) throw patchTooLarge();

  const [before, after] = await Promise.all([readMany(base, paths), readMany(head, paths)]);
  const patch = toPatch(
    paths.map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null })),
  );
  // A submodule's pointer is in a tree's hash, though not among its entries.
  const hasSubmodules = base.submodules.length + head.submodules.length > 0;
  if (hasSubmodules && (await base.hashWith(patch)) !== head.base.tree) throw submoduleChanged();
  return patch;
}

async function readMany(tree: BaseTree, paths: readonly string[]): Promise<Map<string, FileState | null>> {
  const files = new Map<string, FileState | null>();
  if (paths.length <= MOST_SINGLE_READS) {
    for (const path of paths) files.set(path, await tree.read(path));
    return files;
  }
  const wanted = new Set(paths);
  for await (const { path, ...file } of tree.files()) {
    if (wanted.has(path)) files.set(path, file);
  }
  return files;
}
