import type { IssueThread } from '../adapters/github/issue-thread.js';
import type { JobHistory } from '../adapters/store/jobs.js';
import { isOurLabel, type Trigger } from '../core/trigger.js';
import { tooManyRunsNotice } from '../report/notices.js';

const MAX_RUNS_A_DAY = 10;

/** Why a job must not become a run, if it must not. Strangers get no answer, so they cannot make the bot write. */
export async function whyRefused(trigger: Trigger, thread: IssueThread, history: JobHistory): Promise<string | null> {
  if (!(await thread.mayTrigger())) return `${trigger.sender} has no write access`;
  const labels = await thread.currentLabels();
  if (!labels) return 'the issue is no longer open';
  if (trigger.kind === 'label' && !labels.some(isOurLabel)) return 'the label has been removed';
  if (trigger.kind === 'label' && history.arrivedDuringRun)
    return 'a run was already under way when the label was added';

  if (history.acceptedToday.length < MAX_RUNS_A_DAY) return null;
  await thread.upsertComment(`${history.acceptedToday.at(-1)}:too-many-runs`, tooManyRunsNotice(MAX_RUNS_A_DAY));
  return `the issue has had ${MAX_RUNS_A_DAY} runs within a day`;
}
