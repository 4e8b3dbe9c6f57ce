import { readPullRequest } from '../adapters/github/any-pull-request.js';
import { addCommit } from '../adapters/github/revision-publisher.js';
import { userClient } from '../adapters/github/user-client.js';
import { readableDiff } from '../core/diff.js';
import { hasCode } from '../core/errors.js';
import type { Model } from '../core/ports/model.js';
import type { Approver, Proposal, Publisher } from '../core/ports/publisher.js';
import type { EndedRun } from '../core/run-state.js';
import { type Issue, newTask } from '../core/task.js';
import { cutMiddle, lastLines } from '../core/text.js';
import type { RepositorySettings } from '../setup/settings.js';
import { findLintCommands, projectOf } from '../toolchains/index.js';
import { readConventions } from './conventions.js';
import type { Review } from './pull-review.js';
import { settingsFor } from './repository-settings.js';
import type { Services } from './services.js';
import { runTraced, type TracedRun, type Watcher } from './traced-run.js';
import { verdictOf } from './verify-patch.js';

const MAX_LOGS = 3;
const MAX_PART_LENGTH = 4000;
const ABOUT_LINT = /lint|format|style|fmt/i;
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
  approve(patch: Parameters<Approver>[0], obstacle: string | null): Promise<boolean>;
}

export interface Mending extends TracedRun {
  /** Why a fix that was proved and not declined is not on the branch. */
  obstacle: string | null;
}

/** Whether GitHub or the proof has seen anything fail. A proof stops early if the pull request brings no test. */
export function mayNeedMending({ failures }: Review, proof: EndedRun): boolean {
  const { verdict, reasons } = verdictOf(proof);
  const isBroken = reasons.some(({ code }) => ['regression', 'still_failing', 'lint_failed'].includes(code));
  return failures.length > 0 || isBroken || (verdict !== 'verified' && proof.prepared?.baseline?.run.exitCode === 0);
}

/**
 * A fix whose base is the pull request's head. Its proof is that the check fails there and passes afterwards, which
 * holds too for a pull request that has no failing test of its own, such as a refactoring.
 */
export async function mendPullRequest(services: Services, request: MendRequest): Promise<Mending> {
  const { review, proof, folder, model, hint, approve } = request;
  const { client, head: tree, configuration } = review;
  const { settings, limits } = await settingsFor(configuration, services.settings);
  const givenCheck = request.givenCheck ?? (await checkFor(review, proof, settings));
  const task = newTask({
    goal: 'fix',
    issue: await issueAbout(review, proof),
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

/** Commands come from the base, never from the pull request. Without a check, the run goes by the tests that are named. */
async function checkFor({ failures, configuration }: Review, proof: EndedRun, settings: RepositorySettings) {
  const { command = settings.testCommand, run } = proof.prepared?.baseline ?? {};
  // A check must pass whole, and what fails on the base too is not this pull request's to mend.
  if (!command || (run?.tests && run.exitCode !== 0)) return null;
  const isLintFailing =
    failures.some(({ name }) => ABOUT_LINT.test(name)) ||
    verdictOf(proof).reasons.some(({ code }) => code === 'lint_failed');
  if (!isLintFailing) return command;
  const linters = settings.lintCommand ? [settings.lintCommand] : await findLintCommands(projectOf(configuration));
  return linters.length === 0 ? command : [command, ...linters].map(inSubshell).join(' && ');
}

/** A script may end in a comment, which would swallow the bracket. */
const inSubshell = (command: string) => (command.includes('#') ? `(${command}\n)` : `(${command})`);

async function issueAbout({ pull, patch, failures }: Review, proof: EndedRun): Promise<Issue> {
  const checks = await Promise.all(failures.slice(0, MAX_LOGS).map((failure) => failure.read()));
  const { passToFail, reasons, outputAfter } = verdictOf(proof);
  // With a margin, the pull request's own diff is not taken for a fix that the issue quotes.
  const own = (text: string) => cutMiddle(text, MAX_PART_LENGTH).replace(/^/gm, '| ');
  const parts = [
    ...checks.map(({ name, log }) => `The check "${name}" fails:\n${lastLines(log, MAX_PART_LENGTH)}`),
    ...reasons.filter(({ code }) => code === 'still_failing' || code === 'lint_failed').map(({ message }) => message),
    passToFail.length > 0 && `It breaks these tests: ${passToFail.map((test) => `\`${test}\``).join(', ')}`,
    lastLines(outputAfter, MAX_PART_LENGTH),
    `The pull request says:\n${own(`${pull.title}\n${pull.body}`)}`,
    `Its changes, which are applied already:\n${own(readableDiff(patch))}`,
  ];
  return { number: null, title: 'Fix the failing checks', body: parts.filter(Boolean).join('\n\n'), comments: [] };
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
