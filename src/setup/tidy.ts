import { parentFolders } from '../core/paths.js';
import type { Folder } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';

/**
 * Puts back the tree's own files where an install has rewritten them, so that what is tested is what is committed.
 * Returns what the install added: files, and the topmost of its folders.
 */
export async function tidyAfterInstall(tree: BaseTree, workspace: Folder): Promise<string[]> {
  const ownFolders = new Set([...tree.entries.keys()].flatMap(parentFolders));
  const added = new Set<string>();
  const disturbed = new Set(tree.entries.keys());
  const skipFolder = (path: string) => {
    if (ownFolders.has(path)) return false;
    added.add(parentFolders(path).find((folder) => !ownFolders.has(folder)) ?? path);
    return true;
  };
  for await (const { path, mode, blobId } of workspace.scan({ maxBytes: 0, skipFolder })) {
    const entry = tree.entries.get(path);
    if (!entry) added.add(path);
    else if (entry.blobId === blobId && entry.mode === mode) disturbed.delete(path);
  }
  for (const path of disturbed) await workspace.write([{ path, after: await tree.read(path) }]);
  return [...added].sort();
}
