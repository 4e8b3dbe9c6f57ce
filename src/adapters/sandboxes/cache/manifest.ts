import { z } from 'zod';
import type { FileChange } from '../../../core/patch.js';
import type { BaseTree } from '../../../core/ports/source.js';

/** Reading a file by its path has a fixed cost, so beyond this many it is quicker to go through them all. */
const MAX_SINGLE_READS = 50;

/** Path, mode and blob id of each file of a tree. */
export const manifestSchema = z.array(z.tuple([z.string(), z.string(), z.string()]));
export type Manifest = z.infer<typeof manifestSchema>;
export type Overlay = Pick<FileChange, 'path' | 'after'>[];

export function manifestOf(tree: BaseTree): Manifest {
  return [...tree.entries].map(([path, { mode, blobId }]) => [path, mode, blobId]);
}

/** What turns the manifest's tree into this one. */
export async function changesBetween(manifest: Manifest, tree: BaseTree): Promise<Overlay> {
  const changes: Overlay = [];
  const differing = new Set(tree.entries.keys());
  for (const [path, mode, blobId] of manifest) {
    const entry = tree.entries.get(path);
    if (!entry) changes.push({ path, after: null });
    else if (entry.mode === mode && entry.blobId === blobId) differing.delete(path);
  }
  if (differing.size <= MAX_SINGLE_READS) {
    for (const path of differing) changes.push({ path, after: await tree.read(path) });
  } else {
    for await (const { path, ...after } of tree.files()) if (differing.has(path)) changes.push({ path, after });
  }
  return changes;
}
