import { githubIssueThread } from '../../adapters/github/issue-thread.js';
import { ownPullRequestOf } from '../../adapters/github/own-pull-request.js';
import { isRefusal } from '../../adapters/github/retries.js';
import { Cancellation, hasCode, type PatchPilotError } from '../../core/errors.js';
import { replay } from '../../core/run-state.js';
import type { Work } from '../../engine/run.js';
import { endRun, runTask } from '../../engine/run-task.js';
import { cannotStartNotice } from '../../report/notices.js';
import { mapCacheFor } from '../code-map.js';
import { docsFor } from '../migration/research.js';
import type { JobHandlers, RunningJob } from '../queue/job.js';
import { runSpans } from '../service/spans.js';
import { whyRefused } from './admission.js';
import { assign } from './assignments.js';
import { budgetFor } from './budgets.js';
import { receive } from './intake.js';
import { IssueReporter } from './issue-reporter.js';
import { contextOf, type JobContext, type RunContext, type Worker } from './job-context.js';
import { reportResult } from './results.js';

/** A clone that fails may be a passing fault of GitHub's; after this many tries the issue is told. */
const MAX_CLONE_TRIES = 5;
/** Intake has few slots, and one installation's rate limit must not keep another's `stop` waiting. */
const MAX_INTAKE_WAIT_MS = 2000;
const SET_ASIDE_REMEDY = "The operator's log has the details.";

type Problem = Pick<PatchPilotError, 'message' | 'remedy'>;

export function jobHandlers(worker: Worker): JobHandlers {
  return {
    receive: (job) => unlessRefused(contextOf(worker, job, MAX_INTAKE_WAIT_MS), receive),
    async run(job) {
      await unlessRefused(contextOf(worker, job), async (context) => runAndReport(await placed(context)));
    },
    async setAside(job, message) {
      const problem = { message, remedy: SET_ASIDE_REMEDY };
      await unlessRefused(contextOf(worker, job), async (context) => giveUp(await placed(context), problem));
    },
  };
}

/** The App has been uninstalled, or the repository is gone: there is nobody left to tell. */
function unlessRefused<Context extends JobContext, T>(context: Context, work: (context: Context) => Promise<T>) {
  return work(context).catch((error) => {
    if (!isRefusal(error)) throw error;
    context.log.error({ err: error }, 'GitHub refused the App, so the job is dropped.');
    return null;
  });
}

async function placed(context: JobContext<RunningJob>): Promise<RunContext> {
  const { job, client } = context;
  const pull = await ownPullRequestOf(client, job.trigger);
  const thread = githubIssueThread(client, pull?.number ?? job.trigger.issue.number);
  return { ...context, pull, thread, signal: AbortSignal.any([job.signal, job.cancelled]) };
}

/** Takes a job from wherever it stands to its last comment. Throws if it should be tried again. */
async function runAndReport(context: RunContext): Promise<void> {
  const { job, thread, log } = context;
  const stored = await job.store.read();
  const resumed = stored.length > 0 ? replay(stored) : null;
  try {
    if (!resumed) {
      job.cancelled.throwIfAborted();
      const refusal = await whyRefused(context);
      if (refusal) return log.info(`No run: ${refusal}.`);
      await job.accept();
    }
    if (!resumed?.ending) {
      await assign(context, resumed?.started.task, {
        work: (parts) => work(context, parts),
        decline: (notice) => thread.upsertComment(`${job.id}:status`, notice),
      });
    }
  } catch (error) {
    job.signal.throwIfAborted();
    const { reason } = job.cancelled;
    if (reason instanceof Cancellation) await endRun(job.store, { outcome: 'cancelled', reason: reason.message });
    else if (isLasting(error, job)) return giveUp(context, error);
    else throw error;
  }
  await reportResult(context);
}

/** Trying again would not help, so the issue is told. */
function isLasting(error: unknown, { tries }: RunningJob): error is PatchPilotError {
  if (hasCode(error, 'source_failed')) return tries >= MAX_CLONE_TRIES;
  return isRefusal(error) || hasCode(error, 'usage', 'config_invalid', 'repository_empty', 'patch_invalid');
}

async function giveUp(context: RunContext, problem: Problem): Promise<void> {
  const { job, thread, log } = context;
  log.warn({ reason: problem.message }, 'The run cannot go on.');
  const hasBegun = await endRun(job.store, { outcome: 'error', reason: problem.message, remedy: problem.remedy });
  if (hasBegun) await reportResult(context);
  else await thread.upsertComment(`${job.id}:status`, cannotStartNotice(problem, job.trigger.kind));
}

async function work(context: RunContext, parts: Work): Promise<void> {
  const { job, thread, database, settings, sandboxes, tracer, redact, signal, log } = context;
  const { repository, issue } = job.trigger;
  const reporter = new IssueReporter(thread, (err) => log.warn({ err }, 'A comment could not be posted yet.'));
  const spans = runSpans(tracer, {
    run: job.id,
    repository: repository.id,
    issue: issue.number,
    goal: parts.task.goal,
  });
  log.info({ base: parts.tree.base.description }, 'Working on the run.');
  try {
    await runTask({
      ...parts,
      id: job.id,
      sandboxes,
      docs: docsFor(settings),
      mapCache: mapCacheFor(settings),
      store: job.store,
      budget: budgetFor(database, settings, { run: job.id, repositoryId: repository.id }),
      redact,
      signal,
      onEvent(event, state) {
        log.debug({ seq: event.seq, type: event.type, step: state.step }, 'event');
        spans.onEvent(event);
        reporter.update(state);
      },
      onError: (err) => log.error({ err }, 'The run met an error.'),
    });
  } finally {
    spans.end();
    await reporter.stop();
  }
}
