import type { Proposal, Publisher } from '../../core/ports/publisher.js';
import type { BaseTree } from '../../core/ports/source.js';
import { findOpenPullRequest, moveBranch, planBranch } from './branches.js';
import { postCheck } from './check-run.js';
import type { RepositoryClient } from './client.js';
import { createCommit, isCommitOf, sealed } from './commit.js';
import { GitHubError, isRequestError } from './retries.js';

const whyNoDraft = (reason: string) =>
  `> [!NOTE]\n> This fix is under suspicion and would be a draft, but ${reason}.\n\n`;

/** Opens the issue's pull request, or replaces the commit and the text of the one that is open. */
export function githubPublisher(
  client: RepositoryClient,
  issueNumber: number,
  tree: BaseTree,
  onError: (error: unknown) => void,
): Publisher {
  return async (proposal, signal) => {
    const { commit: parent, branch: base } = tree.base;
    if (!parent || !base) throw new Error('A pull request needs a base that is a commit on a branch.');
    const plan = await planBranch(client, issueNumber, parent);
    if (plan.pullRequest && plan.isTakenOver) return { kind: 'withheld', ...plan.pullRequest };

    const { branch } = plan;
    const { patch, commitMessage } = proposal;
    const message = client.isUser ? sealed(commitMessage, await tree.hashWith(patch)) : commitMessage;
    const wanted = { tree, parent, patch, message };
    // A run that was cut short may have pushed already, and a second push would start the repository's CI again.
    const commit =
      plan.head && (await isCommitOf(client, plan.head, wanted)) ? plan.head : await createCommit(client, wanted);
    await moveBranch(client, plan, commit, signal);
    // The evidence is in the body too, so an installation that has not granted `checks` still gets its pull request.
    if (!client.isUser) await postCheck(client, commit, proposal.check(commit)).catch(onError);
    try {
      const { number, html_url: url } = await upsertPullRequest(
        client,
        { head: branch, base },
        { ...proposal, body: proposal.body(commit) },
      );
      return { kind: 'pull_request', number, url, branch, commit, wasOpen: plan.pullRequest !== null };
    } catch (cause) {
      if (!(cause instanceof GitHubError)) throw cause;
      throw new GitHubError(
        `The proved fix is on the branch \`${branch}\`, but ${cause.message}`,
        `Open the pull request from that branch, or ${client.isUser ? 'resume' : 'retry'}: that proves and publishes the same fix, with no model call.`,
        cause.isTransient,
        { cause },
      );
    }
  };
}

function upsertPullRequest(
  client: RepositoryClient,
  { head, base }: { head: string; base: string },
  { title, body, isDraft }: Pick<Proposal, 'title' | 'isDraft'> & { body: string },
) {
  const at = client.upstream ?? client.at;
  const branches = { head: client.upstream ? `${client.at.owner}:${head}` : head, base };
  return client.call('open the pull request', async (octokit) => {
    const { pulls } = octokit.rest;
    const open = await findOpenPullRequest(octokit, client, head);
    if (open) {
      // The REST API cannot turn a pull request into a draft.
      const note = isDraft && !open.draft ? whyNoDraft('the pull request was open already') : '';
      const text = { title, body: note + body };
      return (await pulls.update({ ...at, pull_number: open.number, base, ...text })).data;
    }
    try {
      return (await pulls.create({ ...at, ...branches, title, body, draft: isDraft })).data;
    } catch (error) {
      if (!isDraft || !isRequestError(error, 422) || !/draft pull request/i.test(error.message)) throw error;
      return (
        await pulls.create({
          ...at,
          ...branches,
          title,
          body: whyNoDraft('the repository does not offer drafts') + body,
        })
      ).data;
    }
  });
}
