import { isOnPullRequest, issueOfBranch, type Trigger } from '../../core/trigger.js';
import { tipOf } from './branches.js';
import type { RepositoryClient } from './client.js';
import { nullOn } from './retries.js';

/** A pull request that the App opened, as it stands now. */
export interface OwnPullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
  branch: string;
  head: string;
  baseBranch: string;
  baseCommit: string;
  issueNumber: number;
}

/** The pull request that a trigger is about; `null` if there is none, or it is someone else's. */
export async function ownPullRequestOf(client: RepositoryClient, trigger: Trigger): Promise<OwnPullRequest | null> {
  const { ci, issue } = trigger;
  if (!ci && !isOnPullRequest(trigger)) return null;
  const { at, call } = client;
  const pull = await call('read the pull request', async ({ rest: { pulls } }) =>
    ci
      ? (await pulls.list({ ...at, head: `${at.owner}:${ci.branch}`, state: 'all' })).data[0]
      : (await pulls.get({ ...at, pull_number: issue.number }).catch(nullOn(404)))?.data,
  );
  const issueNumber = pull && issueOfBranch(pull.head.ref);
  if (!issueNumber || pull.user?.login !== (await client.botLogin())) return null;
  return {
    number: pull.number,
    url: pull.html_url,
    title: pull.title,
    body: pull.body ?? '',
    state: pull.state === 'open' ? 'open' : pull.merged_at ? 'merged' : 'closed',
    branch: pull.head.ref,
    head: (pull.state === 'open' && (await tipOf(client, pull.head.ref))) || pull.head.sha,
    baseBranch: pull.base.ref,
    baseCommit: pull.base.sha,
    issueNumber,
  };
}
