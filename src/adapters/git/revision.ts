import { PatchPilotError } from '../../core/errors.js';
import type { Source } from '../../core/ports/source.js';
import { buildTree, refuseEmpty } from './base-tree.js';
import { readHistory } from './history.js';
import { branchOf, findRepository, requireFolder, resolveName, type UserRepository } from './user-repository.js';

const SHA1_DIGITS = 40;

/** The folder as a commit of its repository has it. The repository is only read. */
export function revisionSource(folder: string, revision: string): Source {
  return async (signal) => {
    const { root, repository, commit, tree } = await openRevision(folder, revision, signal);
    const { git, prefix } = repository;
    const branch = await branchOf(git, revision);
    const name = commit.startsWith(revision) ? 'commit' : `${revision} at`;
    const description = `${prefix && `${prefix} of `}${name} ${commit.slice(0, 7)}`;

    const copy = await buildTree(signal, async (scratch) => {
      // Copied, not borrowed: the user's next `git gc` must not reach into a run.
      const pack = git.stream(['pack-objects', '--revs', '--stdout', '--quiet', '--window=0'], `${tree}\n`);
      await scratch.git(signal).run(['index-pack', '--stdin'], pack);
      return {
        origin: root,
        prefix,
        tree,
        commit: prefix ? null : commit,
        branch,
        description,
        history: () => readHistory(git, commit),
      };
    });
    return refuseEmpty(copy, description);
  };
}

export async function openRevision(folder: string, revision: string, signal: AbortSignal) {
  const root = await requireFolder(folder);
  const repository = await findRepository(root, signal);
  if (!repository) {
    const message = `${root} is not in a git repository, so it has no revision ${revision}.`;
    throw new PatchPilotError('usage', message, 'Name a checkout, or give the change as a diff.');
  }
  return { root, repository, ...(await resolveRevision(repository, revision, root)) };
}

async function resolveRevision({ git, prefix }: UserRepository, revision: string, root: string) {
  // In two steps, because a revision such as `:/fix` would take a suffix for part of its text.
  const object = await resolveName(git, revision);
  const [commit, tree] = object
    ? await Promise.all([resolveName(git, `${object}^{commit}`), resolveName(git, `${object}^{commit}:${prefix}`)])
    : [];
  if (!commit && (await git.run(['rev-list', '--all', '--max-count=1'])).length === 0) {
    throw new PatchPilotError('repository_empty', `${root} has no commits.`, 'Commit the code first.');
  }
  if (!commit || !tree) {
    const message = commit ? `${revision} has no folder ${prefix}.` : `${root} has no commit named ${revision}.`;
    throw new PatchPilotError('usage', message, 'Check the name with `git log`, and fetch it if it is not here yet.');
  }
  if (commit.length !== SHA1_DIGITS) {
    const message = `${root} is a SHA-256 repository, whose commits PatchPilot cannot read.`;
    throw new PatchPilotError('source_failed', message, 'Check out the base, and give the change as a diff.');
  }
  return { commit, tree };
}
