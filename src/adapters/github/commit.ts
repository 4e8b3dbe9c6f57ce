import { isUtf8 } from 'node:buffer';
import type { FileChange, Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import type { RepositoryClient } from './client.js';
import { GitHubError } from './retries.js';

/** Inline content saves a request for each file, but GitHub fails on trees of a few megabytes. */
const MAX_INLINE_BYTES = 500_000;

/** A commit whose files are exactly the base's with the patch applied. */
export interface WantedCommit {
  tree: BaseTree;
  patch: Patch;
  parent: string;
  message: string;
}

const sealOf = (tree: string) => `Proved-tree: ${tree}`;

/** Under a person's login, only this tells our commit from theirs. Amending its files breaks the seal. */
export const sealed = (message: string, tree: string) => `${message.trim()}\n\n${sealOf(tree)}`;
export const isSealed = ({ message, tree }: { message: string; tree: { sha: string } }) =>
  message.trim().endsWith(sealOf(tree.sha));

export async function isCommitOf({ at, call }: RepositoryClient, sha: string, wanted: WantedCommit): Promise<boolean> {
  const { data } = await call('read a commit', ({ rest }) => rest.git.getCommit({ ...at, commit_sha: sha }));
  return (
    data.parents.map((parent) => parent.sha).join() === wanted.parent &&
    data.message.trim() === wanted.message.trim() &&
    data.tree.sha === (await wanted.tree.hashWith(wanted.patch))
  );
}

/** With no author or committer given, GitHub signs the commit as the App. */
export async function createCommit(client: RepositoryClient, wanted: WantedCommit): Promise<string> {
  const { tree, patch, parent, message } = wanted;
  const { at, call } = client;
  let inlineBytes = 0;
  async function entryFor({ path, before, after }: FileChange) {
    if (!after) return { path, mode: before?.mode, type: 'blob', sha: null } as const;
    const { mode, bytes } = after;
    if (isPlainText(bytes) && inlineBytes + bytes.length <= MAX_INLINE_BYTES) {
      inlineBytes += bytes.length;
      return { path, mode, type: 'blob', content: bytes.toString() } as const;
    }
    const blob = await call(`store ${path}`, ({ rest }) =>
      rest.git.createBlob({ ...at, content: bytes.toString('base64'), encoding: 'base64' }),
    );
    return { path, mode, type: 'blob', sha: blob.data.sha } as const;
  }

  const entries: Awaited<ReturnType<typeof entryFor>>[] = [];
  // Deletions go first, so that a file can make way for a folder of its name, and the other way round.
  for (const change of patch.toSorted((a, b) => Number(!b.after) - Number(!a.after)))
    entries.push(await entryFor(change));
  const made = await call('store the tree', ({ rest }) =>
    rest.git.createTree({ ...at, base_tree: tree.base.tree, tree: entries }),
  );
  if (made.data.sha !== (await tree.hashWith(patch))) {
    throw new GitHubError(
      'The tree that GitHub made is not the one that was verified, so nothing was pushed.',
      'Please report this as a bug in PatchPilot.',
      false,
    );
  }
  const commit = await call('make the commit', ({ rest }) =>
    rest.git.createCommit({ ...at, message, tree: made.data.sha, parents: [parent] }),
  );
  return commit.data.sha;
}

/** Text that JSON and GitHub will certainly leave as it is. */
function isPlainText(bytes: Buffer): boolean {
  return bytes.length > 0 && isUtf8(bytes) && !/[\0\r\ufeff]/.test(bytes.toString());
}
