import { branchOf, findRepository, remoteUrls, resolveName } from '../../adapters/git/user-repository.js';
import { tipOf } from '../../adapters/github/branches.js';
import type { RepositoryClient } from '../../adapters/github/client.js';
import { readIssue } from '../../adapters/github/discussion.js';
import { placeToPush } from '../../adapters/github/fork.js';
import { githubPublisher } from '../../adapters/github/publisher.js';
import { userClient } from '../../adapters/github/user-client.js';
import type { Publisher } from '../../core/ports/publisher.js';
import type { Base, BaseTree, Source } from '../../core/ports/source.js';
import { issueOfBranch } from '../../core/trigger.js';
import { githubSource } from '../runs/changes.js';
import type { Place } from '../runs/place.js';
import type { Environment } from '../settings/environment.js';
import { readConfig } from '../settings/repository-config.js';
import { readConventions } from './conventions.js';
import { fullName, isUrlOf, type RepositoryName, type ThreadAddress } from './github-address.js';
import { githubUser } from './github-user.js';

/** What a run of the command line needs of GitHub. This module is slow to load, so it is imported on use. */
export async function openGitHub(env: Environment, signal: AbortSignal) {
  const user = await githubUser(env, signal);
  const clientFor = (repository: RepositoryName) => userClient(user, repository, signal);
  return {
    ...user,
    readIssue: (address: ThreadAddress, withImages: boolean) =>
      readIssue(clientFor(address), address.number, { withImages }),
    readConventions: (repository: RepositoryName, tree: BaseTree) => readConventions(clientFor(repository), tree),
    sourceOf: (repository: RepositoryName, wanted: WantedBase) => sourceOf(clientFor(repository), wanted),
    baseForPullRequest: (address: ThreadAddress, place: Place) => baseForPullRequest(clientFor(address), place, env),
    publisher(address: ThreadAddress, tree: BaseTree, onError: (error: unknown) => void): Publisher {
      // Only a run that has a fix leaves a fork behind.
      return async (proposal, stop) =>
        githubPublisher(await placeToPush(clientFor(address)), address.number, tree, onError)(proposal, stop);
    },
  };
}

export type GitHub = Awaited<ReturnType<typeof openGitHub>>;

/** With no branch: the configured base, or else the default branch. With no commit: its tip. */
export type WantedBase = Partial<Pick<Base, 'branch' | 'commit'>>;

const readRepository = async ({ at, call }: RepositoryClient) =>
  (await call(`read ${fullName(at)}`, ({ rest }) => rest.repos.get(at))).data;

function sourceOf(client: RepositoryClient, wanted: WantedBase): Source {
  return async (signal) => {
    const { clone_url, default_branch } = await readRepository(client);
    const clone = (branch: string) =>
      githubSource(client, clone_url, `refs/heads/${branch}`, wanted.commit ?? undefined)(signal);
    if (wanted.branch) return clone(wanted.branch);
    const main = await clone(default_branch);
    // A mistake in the configuration is reported when the run's settings are read.
    const base = (await readConfig(main).catch(() => null))?.base ?? default_branch;
    if (base === default_branch) return main;
    await main.dispose();
    return clone(base);
  };
}

/**
 * A pull request holds exactly the tree that was proved, so its base is a branch as GitHub has it: the one that the
 * folder is on, if GitHub has that. `null` if the code is not this repository's.
 */
async function baseForPullRequest(
  client: RepositoryClient,
  { folder, cloneUrl }: Place,
  env: Environment,
): Promise<WantedBase | null> {
  if (cloneUrl) return isUrlOf(client.at, cloneUrl, env) ? {} : null;
  const local = await findRepository(folder, client.signal);
  if (!local || local.prefix) return null;
  if (!(await remoteUrls(local)).some((url) => isUrlOf(client.at, url, env))) {
    // A clone of a fork, or of a mirror, shares its history.
    const tip = await tipOf(client, (await readRepository(client)).default_branch);
    if (!tip || !(await resolveName(local.git, `${tip}^{commit}`))) return null;
  }
  const branch = await branchOf(local.git, 'HEAD');
  return branch && issueOfBranch(branch) === null && (await tipOf(client, branch)) ? { branch } : {};
}
