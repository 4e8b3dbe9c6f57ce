import type { BareRepository, TreeChange } from './bare-repository.js';
import { identityOf, webFlowIdentity } from './json/accounts.js';
import type { Repo } from './state.js';

/** For mode 120000, `content` is the link's target; for 160000, the submodule's commit. */
type File = string | Buffer | { readonly mode: string; readonly content: string | Buffer };

/** By path; null deletes. */
export type Files = Readonly<Record<string, File | null>>;

export function commitAt(repo: Repo, revision: string): string {
  const sha = repo.git.resolve(`${revision}^{commit}`);
  if (!sha) throw new Error(`${repo.owner}/${repo.name} has no commit at ${revision}.`);
  return sha;
}

export function writeCommit(
  repo: Repo,
  commit: { parent?: string; base?: string; files: Files; by: string; message: string },
): string {
  const { parent, base = parent, files, by, message } = commit;
  const tree = repo.git.writeTree(
    base,
    Object.entries(files).map(([path, file]) => toChange(repo.git, path, file)),
  );
  const author = identityOf(repo.world, by);
  return repo.git.writeCommit({
    tree,
    parents: parent ? [parent] : [],
    author,
    committer: author,
    message: `${message}\n`,
  });
}

function toChange(git: BareRepository, path: string, file: File | null): TreeChange {
  if (file === null) return { path, mode: '100644', sha: null };
  const { mode, content } = typeof file === 'object' && 'mode' in file ? file : { mode: '100644', content: file };
  return { path, mode, sha: mode === '160000' ? String(content) : git.writeBlob(content) };
}

/** What the merge button makes. */
export function writeMerge(repo: Repo, merge: { ours: string; theirs: string; by: string; message: string }): string {
  const { world, git } = repo;
  const { ours, theirs, by, message } = merge;
  const people = { author: identityOf(world, by), committer: webFlowIdentity(world) };
  const sha = git.writeCommit({ tree: git.mergeTrees(ours, theirs), parents: [ours, theirs], message, ...people });
  repo.signatures.set(sha, 'valid');
  return sha;
}
