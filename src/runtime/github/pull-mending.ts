import { readPullRequest } from '../../adapters/github/any-pull-request.js';
import { addCommit } from '../../adapters/github/revision-publisher.js';
import { userClient } from '../../adapters/github/user-client.js';
import { hasCode } from '../../core/errors.js';
import type { Model } from '../../core/ports/model.js';
import type { Proposal, Publisher } from '../../core/ports/publisher.js';
import type { EndedRun } from '../../core/run-state.js';
import { newTask } from '../../core/task.js';
import type { VerifiedPatch } from '../../core/verdict.js';
import { runTraced, type TracedRun, type Watcher } from '../runs/traced-run.js';
import { verdictOf } from '../runs/verify-patch.js';
import type { Services } from '../services.js';
import { settingsFor } from '../settings/repository-settings.js';
import { readConventions } from './conventions.js';
import { checkFor, issueAbout } from './pull-failures.js';
import type { Review } from './pull-review.js';

const KEEP_THE_INTENT =
  'The code is the head of a pull request. Mend what fails with the least change, and keep what the pull request sets out to do.';

export interface MendRequest extends Watcher {
  review: Review;
  /** The pull request's own proof, which has found how its base is tested. */
  proof: EndedRun;
  /** Where the trace goes. */
  folder: string;
  model: Model | null;
  givenCheck: string | undefined;
  hint: string | undefined;
  /** Is shown every proved fix. `obstacle` is why it cannot be pushed, whatever the answer. */
  approve(patch: VerifiedPatch, obstacle: string | null): Promise<boolean>;
}

export interface Mending extends TracedRun {
  /** Why a fix that was proved and not declined is not on the branch. */
  obstacle: string | null;
}

/**
 * A fix whose base is the pull request's head. Its proof is that the check fails there and passes afterwards, which
 * holds too for a pull request that has no failing test of its own, such as a refactoring.
 */
export async function mendPullRequest(services: Services, request: MendRequest): Promise<Mending> {
  const { review, proof, folder, model, hint, approve } = request;
  const { client, head: tree, configuration } = review;
  const { settings, limits } = await settingsFor(configuration, services.settings);
  const shown = { verdict: verdictOf(proof), baseline: proof.prepared?.baseline ?? null };
  const givenCheck = request.givenCheck ?? (await checkFor(review, shown, settings));
  const task = newTask({
    goal: 'fix',
    issue: await issueAbout(review, shown),
    hint: [KEEP_THE_INTENT, hint].join(' ').trim(),
    base: tree.base,
    givenCheck,
    conventions: await readConventions(client, tree),
  });

  let obstacle = obstacleTo(review);
  const publisher: Publisher = async (proposal, signal) => {
    if ((await approve(proposal.patch, obstacle)) && !obstacle) {
      const { number, url, branch } = review.pull;
      const pushed = await push(review, proposal, signal);
      if ('commit' in pushed) return { kind: 'pull_request', number, url, branch, ...pushed, wasOpen: true };
      obstacle = pushed.obstacle;
    }
    return { kind: 'folder', isWritten: false };
  };
  const testCommand = givenCheck ?? settings.testCommand;
  const work = { task, tree, settings: { ...settings, testCommand }, limits, model, publisher };
  const run = await runTraced(services, folder, work, request);
  return { ...run, obstacle: run.state.publication ? obstacle : null };
}

function obstacleTo({ user, pull }: Review): string | null {
  if (!pull.home) return "The pull request's fork has been deleted.";
  return user.token ? null : 'There is no token: set GITHUB_TOKEN, or run `gh auth login`.';
}

/** One commit on top of the head that was mended. The branch only ever moves forward. */
async function push(
  { user, client, pull, head: tree }: Review,
  { patch, commitMessage: message }: Proposal,
  signal: AbortSignal,
): Promise<{ commit: string } | { obstacle: string }> {
  try {
    const { state, head, home } = await readPullRequest(client, pull.number);
    if (state !== 'open' || !home) return { obstacle: 'The pull request has been closed meanwhile.' };
    if (head !== pull.head) return { obstacle: 'Someone has pushed to the pull request meanwhile. Run this again.' };
    const wanted = { tree, parent: head, patch, message };
    const commit = await addCommit(userClient(user, home, signal), pull.branch, wanted, signal);
    return commit ? { commit } : { obstacle: 'Its branch has just moved, or this token cannot reach it.' };
  } catch (error) {
    if (hasCode(error, 'github_failed')) return { obstacle: `${error.message} ${error.remedy}` };
    throw error;
  }
}
