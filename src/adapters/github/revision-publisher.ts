import { Postponement } from '../../core/errors.js';
import type { Publisher } from '../../core/ports/publisher.js';
import type { BaseTree } from '../../core/ports/source.js';
import type { Revision } from '../../core/revision.js';
import { tipOf } from './branches.js';
import { postCheck } from './check-run.js';
import type { RepositoryClient } from './client.js';
import { createCommit, isCommitOf, type WantedCommit } from './commit.js';
import { GitHubError, isRequestError, nullOn } from './retries.js';

const OUTAGE_WAIT_MS = 30_000;

/** Adds one commit on top of the head that was revised, and refreshes the body. The branch only ever moves forward. */
export function revisionPublisher(
  client: RepositoryClient,
  { number, url, branch, head, title: oldTitle }: Revision['pullRequest'],
  tree: BaseTree,
  onError: (error: unknown) => void,
): Publisher {
  const pull = { ...client.at, pull_number: number };

  const publish: Publisher = async ({ patch, commitMessage: message, body, check, title }, signal) => {
    const { data } = await client.call('read the pull request', ({ rest }) => rest.pulls.get(pull));
    const wanted = { tree, parent: head, patch, message };
    const commit = data.state === 'open' ? await addCommit(client, branch, wanted, signal) : null;
    if (commit === null) return { kind: 'withheld', number, url };

    // The commit is there, so whatever GitHub refuses now, the reviewers must hear of it.
    const unlessPassing = (error: unknown) =>
      isOutage(error) || error instanceof Postponement ? Promise.reject(error) : onError(error);
    await postCheck(client, commit, check(commit)).catch(unlessPassing);
    // A title that the revision has no quarrel with stays as people have it now.
    const text = { ...(title !== oldTitle && { title }), body: body(commit) };
    await client
      .call('refresh the pull request', ({ rest }) => rest.pulls.update({ ...pull, ...text }))
      .catch(unlessPassing);
    return { kind: 'pull_request', number, url, branch, commit, wasOpen: true };
  };

  // A fix that is not published can be had again by a retry. A revision that is half published cannot, so it waits.
  return (proposal, signal) =>
    publish(proposal, signal).catch((error) => {
      throw isOutage(error) ? new Postponement(error.message, new Date(Date.now() + OUTAGE_WAIT_MS)) : error;
    });
}

const isOutage = (error: unknown): error is GitHubError => error instanceof GitHubError && error.isTransient;

/** `null` if someone pushed first, or deleted the branch. */
export async function addCommit(
  client: RepositoryClient,
  branch: string,
  wanted: WantedCommit,
  signal: AbortSignal,
): Promise<string | null> {
  const tip = await tipOf(client, branch);
  if (tip !== wanted.parent) return tip && findEarlierCommit(client, tip, wanted);
  const sha = await createCommit(client, wanted);
  return client.call('add the commit', async ({ rest }) => {
    const ref = { ...client.at, ref: `heads/${branch}` };
    if ((await rest.git.getRef(ref).catch(nullOn(404)))?.data.object.sha === sha) return sha;
    // The last moment at which a cancellation leaves nothing behind.
    signal.throwIfAborted();
    try {
      return (await rest.git.updateRef({ ...ref, sha, force: false })).data.object.sha;
    } catch (error) {
      if (isRequestError(error, 422) && /fast.forward|does not exist/i.test(error.message)) return null;
      throw error;
    }
  });
}

/** A run that was cut short may have added its commit already, and a person may have built on it. */
async function findEarlierCommit(client: RepositoryClient, tip: string, wanted: WantedCommit): Promise<string | null> {
  const reply = await client.call('compare commits', ({ rest }) =>
    rest.repos.compareCommitsWithBasehead({ ...client.at, basehead: `${wanted.parent}...${tip}` }).catch(nullOn(404)),
  );
  const next = reply?.data.commits.find(({ parents }) => parents[0]?.sha === wanted.parent)?.sha;
  return next && (await isCommitOf(client, next, wanted)) ? next : null;
}
