import { blobId } from '../../core/patch.js';
import type { TreeView } from '../../core/ports/source.js';
import { chosenFrom, sortOut } from './base-tree.js';
import { openFolder } from './folder.js';
import { readHistory } from './history.js';
import { listTree, withBytes } from './objects.js';
import { openRevision } from './revision.js';
import { createScratch } from './scratch.js';
import { listWorkingFiles, readWorkingFile } from './working-files.js';

/** The files that `folderSource` would copy, read where they are. */
export async function viewFolder(folder: string, signal: AbortSignal): Promise<TreeView> {
  const { root, repository } = await openFolder(folder, signal);
  const scratch = await createScratch(signal);
  const listing = await listWorkingFiles(root, repository, { scratchPath: scratch.path, signal }).finally(
    scratch.dispose,
  );
  const entries = new Map(
    listing.files
      .toSorted((a, b) => (a.path < b.path ? -1 : 1))
      .map((file) => [file.path, { ...file, blobId: blobId(readWorkingFile(root, file)) }]),
  );
  return {
    origin: root,
    entries,
    async *files(paths) {
      for (const file of chosenFrom(entries, paths)) yield { ...file, bytes: readWorkingFile(root, file) };
    },
    history: async () => (repository ? readHistory(repository.git, 'HEAD') : []),
  };
}

/** The files that `revisionSource` would copy, read where they are. Its history ends at that revision. */
export async function viewRevision(folder: string, revision: string, signal: AbortSignal): Promise<TreeView> {
  const { root, repository, commit, tree } = await openRevision(folder, revision, signal);
  const { entries } = sortOut(await listTree(repository.git, tree));
  return {
    origin: root,
    entries,
    files: (paths) => withBytes(repository.git, chosenFrom(entries, paths)),
    history: () => readHistory(repository.git, commit),
  };
}
