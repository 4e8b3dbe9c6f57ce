import { PatchPilotError } from '../../core/errors.js';
import type { FileChange } from '../../core/patch.js';
import type { Base, Source } from '../../core/ports/source.js';
import { isBinary } from '../../core/text.js';
import { buildTree, noteOn, noteOnUnusable, refuseEmpty } from './base-tree.js';
import { readHistory } from './history.js';
import { committedWithLf, hasCrlf, toLf } from './line-ends.js';
import { importTree } from './objects.js';
import { branchOf, findRepository, requireFolder, resolveName, type UserRepository } from './user-repository.js';
import { type Listing, listWorkingFiles, readWorkingFile, type WorkingFile } from './working-files.js';

export { patchBetween } from './patch-between.js';
export { revisionSource } from './revision.js';
export { isTracked } from './user-repository.js';

/** Files that the copy has, or lacks, whatever the folder holds. */
export type Overlay = readonly Pick<FileChange, 'path' | 'after'>[];

/** The folder as it is now, uncommitted work included. Nothing in it is written to, and it need not be a repository. */
export function folderSource(folder: string, overlay: Overlay = []): Source {
  return async (signal) => {
    const { root, repository } = await openFolder(folder, signal);
    const copy = await buildTree(signal, async (scratch) => {
      const listing = await listWorkingFiles(root, repository, { scratchPath: scratch.path, signal });
      const tree = await importTree(scratch.git(signal), readAll(root, listing, overlay, signal), listing.gitlinks);
      return {
        origin: root,
        prefix: repository?.prefix,
        tree,
        ...(await describeState(repository, tree, listing)),
        history: async () => (repository ? readHistory(repository.git, 'HEAD') : []),
        includedSubmodules: listing.nested,
        notes: [
          ...noteOn('Left out, because they are untracked and may hold secrets', listing.secrets),
          ...noteOn('These differ only in case, and the folder holds one file for them', listing.namesakes),
          ...noteOnUnusable(listing.unusable),
        ],
      };
    });
    return refuseEmpty(copy, root);
  };
}

export async function openFolder(folder: string, signal: AbortSignal) {
  const root = await requireFolder(folder);
  const repository = await findRepository(root, signal);
  if (repository?.isBare) {
    throw new PatchPilotError('usage', `${root} holds git's own data, not a working tree.`, 'Name a checkout of it.');
  }
  return { root, repository };
}

/** The files with the line ends that git would commit: a script that was checked out with CRLF does not run on Linux. */
async function* readAll(root: string, { files }: Listing, overlay: Overlay, signal: AbortSignal) {
  const replaced = new Set(overlay.map(({ path }) => path));
  const withCrlf: WorkingFile[] = [];
  for (const file of files.filter(({ path }) => !replaced.has(path))) {
    const bytes = readWorkingFile(root, file);
    if (file.mode !== '120000' && hasCrlf(bytes) && !isBinary(bytes)) withCrlf.push(file);
    else yield { ...file, bytes };
  }
  const converted = await committedWithLf(
    root,
    withCrlf.map(({ path }) => path),
    signal,
  );
  for (const file of withCrlf) {
    const bytes = readWorkingFile(root, file);
    yield { ...file, bytes: converted.has(file.path) ? toLf(bytes) : bytes };
  }
  for (const { path, after } of overlay) if (after) yield { path, ...after };
}

type State = Pick<Base, 'commit' | 'branch' | 'description'>;

async function describeState(repository: UserRepository | null, tree: string, listing: Listing): Promise<State> {
  const uncommitted = { commit: null, branch: null, description: 'the folder as it is, with no commit behind it' };
  if (!repository) return uncommitted;
  const { git, prefix } = repository;
  const [branch, head] = await Promise.all([branchOf(git, 'HEAD'), resolveName(git, 'HEAD^{commit}')]);
  const committed = head && (await resolveName(git, `${head}:${prefix}`));
  if (!head || !committed) return { ...uncommitted, branch: prefix ? null : branch };

  const origin = `${prefix && `${prefix} of `}${branch ?? 'HEAD'} at ${head.slice(0, 7)}`;
  if (committed === tree) return { commit: prefix ? null : head, branch, description: origin };
  // With a submodule's files in place of its pointer, the hashes differ whether or not anything was changed.
  const extras = listing.nested.length > 0 ? 'its submodules and any uncommitted changes' : 'uncommitted changes';
  return { commit: null, branch, description: `the working tree (${origin}), with ${extras}` };
}
