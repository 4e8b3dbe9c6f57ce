import type { Publisher } from '../../core/ports/publisher.js';
import type { BaseTree } from '../../core/ports/source.js';
import type { Revision } from '../../core/revision.js';
import { postCheck } from './check-run.js';
import type { RepositoryClient } from './client.js';
import { createCommit, isCommitOf } from './commit.js';
import { isRequestError, nullOn } from './retries.js';

/** Adds one commit on top of the head that was revised, and refreshes the body. The branch only ever moves forward. */
export function revisionPublisher(
  client: RepositoryClient,
  { number, url, branch, head, title: oldTitle }: Revision['pullRequest'],
  tree: BaseTree,
  onError: (error: unknown) => void,
): Publisher {
  const { at, call } = client;
  const ref = `heads/${branch}`;
  const readTip = () =>
    call('read the branch', async ({ rest }) => {
      return (await rest.git.getRef({ ...at, ref }).catch(nullOn(404)))?.data.object.sha ?? null;
    });

  /** `null` if someone pushed first. */
  const advanceTo = (sha: string) =>
    call('add the commit', async ({ rest }) => {
      try {
        return (await rest.git.updateRef({ ...at, ref, sha, force: false })).data.object.sha;
      } catch (error) {
        if (isRequestError(error, 422) && /fast.forward|does not exist/i.test(error.message)) return null;
        throw error;
      }
    });

  return async ({ patch, commitMessage: message, body, check, title }) => {
    const withheld = { kind: 'withheld', number, url } as const;
    const pull = await call('read the pull request', ({ rest }) => rest.pulls.get({ ...at, pull_number: number }));
    const tip = pull.data.state === 'open' ? await readTip() : null;
    if (tip === null) return withheld;

    const wanted = { tree, parent: head, patch, message };
    // A run that was cut short may have added its commit already.
    const earlier = tip !== head && (await isCommitOf(client, tip, wanted)) ? tip : null;
    const commit = tip === head ? await advanceTo(await createCommit(client, wanted)) : earlier;
    if (commit === null) return withheld;

    await postCheck(client, commit, check(commit)).catch(onError);
    // A title that the revision has no quarrel with stays as people have it now.
    const renaming = title === oldTitle ? {} : { title };
    await call('refresh the pull request', ({ rest }) =>
      rest.pulls.update({ ...at, pull_number: number, ...renaming, body: body(commit) }),
    );
    return { kind: 'pull_request', number, url, branch, commit, wasOpen: true };
  };
}
