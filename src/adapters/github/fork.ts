import { setTimeout as sleep } from 'node:timers/promises';
import type { RepositoryClient } from './client.js';
import { GitHubError, nullOn } from './retries.js';
import { WORKFLOW_LOGIN } from './user-client.js';

/** They span about five minutes, which is what GitHub says that a fork may take. */
const FORK_WAITS_MS = [100, 500, 2000, ...Array<number>(60).fill(5000)];

/** Where the user can write a branch for a pull request: the repository itself, or else their fork, made if need be. */
export async function placeToPush(client: RepositoryClient): Promise<RepositoryClient> {
  const { at, call } = client;
  const { data: upstream } = await call('read the repository', ({ rest }) => rest.repos.get(at));
  // A repository that was renamed answers under its old name, but a pull request's head must bear the new one.
  const named = { ...client, at: { owner: upstream.owner.login, repo: upstream.name } };
  if (upstream.permissions?.push || (await client.botLogin()) === WORKFLOW_LOGIN) return named;

  // For a user who has a fork already, this gives that one, whatever it is called.
  const { data: made } = await call('fork the repository', ({ rest }) =>
    rest.repos.createFork({ ...named.at, default_branch_only: true }),
  );
  const fork = { ...client, at: { owner: made.owner.login, repo: made.name }, upstream: named.at };
  await untilFilled(fork, made.default_branch);
  return fork;
}

async function untilFilled({ at, call, signal }: RepositoryClient, branch: string): Promise<void> {
  for (const waitMs of FORK_WAITS_MS) {
    const tip = await call('read the fork', ({ rest }) =>
      rest.git.getRef({ ...at, ref: `heads/${branch}` }).catch(nullOn(404, 409)),
    );
    if (tip) return;
    await sleep(waitMs, undefined, { signal });
  }
  throw new GitHubError(`GitHub has not finished making the fork ${at.owner}/${at.repo}.`, 'Try again later.', true);
}
