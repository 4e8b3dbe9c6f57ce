import { cloneSource } from '../../adapters/git/clone.js';
import { folderSource, type Overlay, patchBetween, revisionSource } from '../../adapters/git/folder.js';
import type { RepositoryAccess } from '../../adapters/github/client.js';
import { hasCode } from '../../core/errors.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree, Source } from '../../core/ports/source.js';
import type { Receipt } from '../../report/receipt.js';

/** A change to prove, wherever it comes from. */
export interface Change {
  /** For people: "Pull request 12 at 1a2b3c4". */
  summary: string;
  base: Source;
  /** Throws `patch_invalid` if the change cannot be had as a patch on this base. */
  patchOn(base: BaseTree, signal: AbortSignal): Promise<Patch>;
  /** Where `.github/patchpilot.yml` is read, if not in the base. */
  configuration?: Source;
  /** The head of a pull request. */
  commit?: string;
}

export async function withTree<T>(
  source: Source,
  signal: AbortSignal,
  use: (tree: BaseTree) => Promise<T>,
): Promise<T> {
  const tree = await source(signal);
  try {
    return await use(tree);
  } finally {
    await tree.dispose();
  }
}

const upTo =
  (head: Source): Change['patchOn'] =>
  (base, signal) =>
    withTree(head, signal, (tree) => patchBetween(base, tree));

/** A revision of the folder's repository; without one, the folder as it is. */
export function localBase(folder: string, revision: string | undefined, hidden: Overlay): Source {
  return revision === undefined ? folderSource(folder, hidden) : revisionSource(folder, revision);
}

export function diffChange(base: Source, diff: Buffer): Change {
  return { summary: 'The given patch', base, patchOn: (tree) => tree.applyDiff(diff) };
}

export function revisionChange(folder: string, base: string, head: string): Change {
  return {
    summary: `The change from ${base} to ${head}`,
    base: revisionSource(folder, base),
    patchOn: upTo(revisionSource(folder, head)),
  };
}

/** The base of a receipt in a folder that may by now hold its patch. */
export function receiptBase(folder: string, receipt: Receipt, hidden: Overlay): Source {
  async function undoIn(tree: BaseTree): Promise<Patch> {
    if (tree.base.tree === receipt.base.tree) return [];
    return tree
      .applyDiff(Buffer.from(receipt.patch.undo))
      .catch((error) => (hasCode(error, 'patch_invalid') ? [] : Promise.reject(error)));
  }
  return async (signal) => {
    const undo = await withTree(folderSource(folder, hidden), signal, undoIn);
    return folderSource(folder, [...hidden, ...undo])(signal);
  };
}

/** Clones from GitHub: the tip of a branch, or one commit. */
export function githubSource(access: RepositoryAccess, url: string, ref: string, commit?: string): Source {
  return (signal) => access.withReadToken((token) => cloneSource({ url, ref, commit, token })(signal));
}

/**
 * A pull request, against the commit that it branched from. Its head is fetched from the base repository, where a
 * fork's is too, and it has no say in the configuration: that comes from the default branch.
 */
export async function pullRequestChange(
  access: RepositoryAccess,
  number: number,
  headSha?: string,
): Promise<Change & { commit: string; baseCommit: string }> {
  const { at, call } = access;
  const { data } = await call('read the pull request', ({ rest }) => rest.pulls.get({ ...at, pull_number: number }));
  const { base } = data;
  const head = headSha ?? data.head.sha;
  const comparison = await call('find where the pull request branched', ({ rest }) =>
    rest.repos.compareCommitsWithBasehead({ ...at, basehead: `${base.sha}...${head}`, per_page: 1 }),
  );
  const url = base.repo.clone_url;
  const baseCommit = comparison.data.merge_base_commit.sha;
  return {
    summary: `The pull request at ${head.slice(0, 7)}`,
    commit: head,
    baseCommit,
    base: githubSource(access, url, `refs/heads/${base.ref}`, baseCommit),
    patchOn: upTo(githubSource(access, url, `refs/pull/${number}/head`, head)),
    configuration: githubSource(access, url, `refs/heads/${base.repo.default_branch}`),
  };
}
