import { isOurCommit } from '../../adapters/github/branches.js';
import { type Failure, failuresOn } from '../../adapters/github/ci.js';
import type { OwnPullRequest } from '../../adapters/github/own-pull-request.js';
import type { JobHistory } from '../../adapters/store/jobs.js';
import { brokenBaseNotice, leavingCiNotice, NOT_OPEN, tooManyRunsNotice } from '../../report/notices.js';
import { readScope } from '../settings/scope.js';
import { parentOf, type RunContext } from './job-context.js';

const MAX_RUNS_A_DAY = 10;
const MAX_TRIES_AT_CI = 2;

/** Why a job must not become a run, if it must not. It may have waited for hours, so everything is looked at anew. */
export async function whyRefused(context: RunContext): Promise<string | null> {
  const { job, thread, pull, settings } = context;
  const { kind, sender, repository, ci } = job.trigger;
  const scope = readScope(settings.env);
  if (!scope.serves(repository)) return 'the repository is no longer served';
  if (ci ? !pull : !(await thread.mayWrite(sender)))
    return ci ? 'the branch is not ours' : `${sender} has no write access`;
  const labels = await thread.currentLabels();
  if (!labels) {
    if (job.trigger.commentId !== null) await thread.upsertComment(`${job.id}:status`, NOT_OPEN);
    return 'the issue is no longer open';
  }
  if (kind === 'label' && !labels.some(scope.isOurLabel)) return 'the label has been removed';

  const history = await job.history();
  if (kind === 'label' && history.arrivedDuringRun) return 'a run was already under way when the label was added';
  const refusal = ci && pull && (await whyNotForCi(context, ci.commit, pull, history));
  if (refusal) return refusal;

  if (history.acceptedToday.length < MAX_RUNS_A_DAY) return null;
  await thread.upsertComment(`${history.acceptedToday.at(-1)}:too-many-runs`, tooManyRunsNotice(MAX_RUNS_A_DAY));
  return `the issue has had ${MAX_RUNS_A_DAY} runs within a day`;
}

async function whyNotForCi(context: RunContext, commit: string, pull: OwnPullRequest, history: JobHistory) {
  const { earlier } = history;
  const { client, thread } = context;
  if (commit !== pull.head) return 'CI failed on an older commit';
  if (!(await isOurCommit(client, commit))) return "CI failed on a person's commit";

  const { all, caused } = await failuresOf(context, pull);
  const names = all.map(({ name }) => name);
  if (all.length === 0) return 'no check fails any more';
  if (caused.length === 0) {
    await thread.upsertComment('ci-fails-on-base', brokenBaseNotice(names, pull.baseBranch));
    return 'CI fails on the base too';
  }
  // One failure sends several webhooks.
  const last = (await parentOf(context, history))?.started.task.revision;
  const seen = last?.pullRequest.head === commit ? last.failedChecks.map(({ name }) => name) : [];
  if (caused.every(({ name }) => seen.includes(name))) return 'this failure of CI has had its run';

  const lastFreshStart = earlier.findLastIndex(({ kind }) => kind === 'label' || kind === 'retry');
  const tries = earlier.slice(lastFreshStart + 1).flatMap(({ ci }) => ci?.commit ?? []);
  if (tries.length < MAX_TRIES_AT_CI) return null;
  await thread.upsertComment(`${tries.at(-1)}:leaving-ci`, leavingCiNotice(names, MAX_TRIES_AT_CI));
  return `CI has had its ${MAX_TRIES_AT_CI} tries`;
}

/** `caused` leaves out the checks that fail on the base branch too. */
export async function failuresOf(
  { client }: RunContext,
  { head, baseCommit }: OwnPullRequest,
): Promise<Record<'all' | 'caused', Failure[]>> {
  const all = await failuresOn(client, head);
  const onBase = all.length > 0 ? await failuresOn(client, baseCommit) : [];
  return { all, caused: all.filter(({ name }) => !onBase.some((failure) => failure.name === name)) };
}
