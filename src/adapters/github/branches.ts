import type { ProbotOctokit } from 'probot';
import { issueOfBranch } from '../../core/trigger.js';
import type { RepositoryClient } from './client.js';
import { isSealed } from './commit.js';
import { GitHubError, nullOn } from './retries.js';

export interface BranchPlan {
  branch: string;
  /** Where the branch stands; `null` if it is still to be made. */
  head: string | null;
  pullRequest: { number: number; url: string } | null;
  /** The open pull request holds a person's work, so its branch must not move. */
  isTakenOver: boolean;
}

/** Finds the issue's open pull request, or else a branch that can be written without losing anything. */
export async function planBranch(
  client: RepositoryClient,
  issueNumber: number,
  baseCommit: string,
): Promise<BranchPlan> {
  const heads = await listBranches(client);
  const found = await findPullRequestAmong(client, heads, issueNumber);
  if (found) {
    const { branch, head, open } = found;
    const isOurs =
      open.user?.login === (await client.botLogin()) && (await holdsOnlyOurCommits(client, baseCommit, head));
    return { branch, head, pullRequest: { number: open.number, url: open.html_url }, isTakenOver: !isOurs };
  }

  // Git cannot hold both a branch `a` and a branch `a/b`.
  const stem = `patchpilot${heads.has('patchpilot') ? '-' : '/'}issue-${issueNumber}`;
  for (let number = 1; ; number++) {
    const branch = number === 1 ? stem : `${stem}-${number}`;
    const head = heads.get(branch) ?? null;
    const isFolder = [...heads.keys()].some((name) => name.startsWith(`${branch}/`));
    if (!isFolder && (head === null || (await holdsOnlyOurCommits(client, baseCommit, head)))) {
      return { branch, head, pullRequest: null, isTakenOver: false };
    }
  }
}

/** The branch that the issue's open pull request is against, which a maintainer may have changed. */
export async function baseOfOpenPullRequest(
  client: RepositoryClient,
  issueNumber: number,
): Promise<string | undefined> {
  return (await findPullRequestAmong(client, await listBranches(client), issueNumber))?.open.base.ref;
}

/** Those whose names begin like ours, with their heads. */
async function listBranches({ at, call }: RepositoryClient): Promise<Map<string, string>> {
  // An empty repository answers 409.
  const reply = await call('list branches', ({ rest }) =>
    rest.git.listMatchingRefs({ ...at, ref: 'heads/patchpilot' }).catch(nullOn(409)),
  );
  return new Map(reply?.data.map(({ ref, object }) => [ref.replace('refs/heads/', ''), object.sha]));
}

async function findPullRequestAmong(client: RepositoryClient, heads: Map<string, string>, issueNumber: number) {
  for (const [branch, head] of [...heads].filter(([name]) => issueOfBranch(name) === issueNumber)) {
    const open = await client.call('look for a pull request', (octokit) =>
      findOpenPullRequest(octokit, client, branch),
    );
    if (open) return { branch, head, open };
  }
  return null;
}

/** A pull request's own record of its head lags behind a push. `null` if the branch is gone. */
export async function tipOf({ at, call }: RepositoryClient, branch: string): Promise<string | null> {
  const reply = await call('read the branch', ({ rest }) =>
    rest.git.getRef({ ...at, ref: `heads/${branch}` }).catch(nullOn(404)),
  );
  return reply?.data.object.sha ?? null;
}

export async function findOpenPullRequest(
  { rest }: ProbotOctokit,
  { at, upstream = at }: RepositoryClient,
  branch: string,
) {
  const { data } = await rest.pulls.list({ ...upstream, head: `${at.owner}:${branch}`, state: 'open' });
  return data[0];
}

type Account = { login?: string } | null;

/** Amending or rebasing our commit keeps its author, so the committer must be ours too. GitHub signs as `web-flow`. */
const isBy = (bot: string, { author, committer }: { author: Account; committer: Account }) =>
  author?.login === bot && [bot, 'web-flow'].includes(committer?.login ?? '');

export async function isOurCommit(client: RepositoryClient, ref: string): Promise<boolean> {
  const { data } = await client.call('read a commit', ({ rest }) => rest.repos.getCommit({ ...client.at, ref }));
  return isBy(await client.botLogin(), data);
}

async function holdsOnlyOurCommits(client: RepositoryClient, base: string, head: string): Promise<boolean> {
  const bot = await client.botLogin();
  const reply = await client.call('compare branches', ({ rest }) =>
    rest.repos.compareCommitsWithBasehead({ ...client.at, basehead: `${base}...${head}` }).catch(nullOn(404)),
  );
  if (!reply || reply.data.commits.length < reply.data.total_commits) return false;
  return reply.data.commits.every((commit) => (client.isUser ? isSealed(commit.commit) : isBy(bot, commit)));
}

/** Moves the branch, unless someone else has since the plan was made. */
export async function moveBranch(
  { at, call }: RepositoryClient,
  { branch, head }: BranchPlan,
  sha: string,
  signal: AbortSignal,
): Promise<void> {
  await call('write the branch', async ({ rest }) => {
    const ref = `heads/${branch}`;
    const now = (await rest.git.getRef({ ...at, ref }).catch(nullOn(404)))?.data.object.sha ?? null;
    if (now === sha) return;
    // The last moment at which a cancellation leaves nothing behind.
    signal.throwIfAborted();
    if (now === null) await rest.git.createRef({ ...at, ref: `refs/${ref}`, sha });
    else if (now === head) await rest.git.updateRef({ ...at, ref, sha, force: true });
    else throw new GitHubError(`Someone pushed to \`${branch}\` just now, so it was left as it is.`, 'Retry.', false);
  });
}
