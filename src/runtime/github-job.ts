import type { Logger } from 'pino';
import { planBranch } from '../adapters/github/branches.js';
import { postCheck } from '../adapters/github/check-run.js';
import { type AppCredentials, type RepositoryClient, repositoryClient } from '../adapters/github/client.js';
import { githubIssueThread, type IssueThread } from '../adapters/github/issue-thread.js';
import { githubPublisher } from '../adapters/github/publisher.js';
import { GitHubError } from '../adapters/github/retries.js';
import type { Database } from '../adapters/store/database.js';
import { databaseStore } from '../adapters/store/database-store.js';
import { historyOf, type Job, markJob } from '../adapters/store/jobs.js';
import { hasCode, type PatchPilotError } from '../core/errors.js';
import { inheritance } from '../core/findings.js';
import type { Model } from '../core/ports/model.js';
import type { Base, Source } from '../core/ports/source.js';
import { type RunState, replay } from '../core/run-state.js';
import { newTask, type Task } from '../core/task.js';
import type { Work } from '../engine/run.js';
import { runTask } from '../engine/run-task.js';
import { cannotStartNotice, takenOverNotice } from '../report/notices.js';
import { checkReport } from '../report/proof.js';
import { whyRefused } from './admission.js';
import { githubSource, pullRequestChange, withTree } from './changes.js';
import { IssueReporter } from './issue-reporter.js';
import { settingsFor } from './repository-settings.js';
import type { Services } from './services.js';
import { exportTrace } from './trace.js';
import { verification } from './verify-patch.js';

/** A clone that fails may be a passing fault of GitHub's; after this many tries the issue is told. */
const MAX_CLONE_TRIES = 5;

export interface Worker extends Services {
  app: AppCredentials;
  database: Database;
  model: Model | null;
}

interface JobContext extends Worker {
  job: Job;
  log: Logger;
  client: RepositoryClient;
  thread: IssueThread;
  reporter: IssueReporter;
  signal: AbortSignal;
}

/** Takes a job from wherever it stands to its last comment. Throws if it should be tried again. */
export async function handleJob(worker: Worker, job: Job, signal: AbortSignal): Promise<void> {
  const { repository, issue } = job.trigger;
  const log = worker.log.child({ job: job.id, issue: `${repository.owner}/${repository.name}#${issue.number}` });
  const client = repositoryClient(worker.app, repository, signal);
  const thread = githubIssueThread(client, job.trigger);
  const reporter = new IssueReporter(thread, (err) => log.warn({ err }, 'A comment could not be posted yet.'));
  try {
    await runAndReport({ ...worker, job, log, client, thread, reporter, signal });
  } catch (error) {
    if (!(error instanceof GitHubError) || error.isTransient) throw error;
    log.error({ err: error }, 'GitHub refused the App, so the job is dropped.');
  }
}

/** Trying again would not help, so the issue is told. */
function isLasting(error: unknown, { tries }: Job): error is PatchPilotError {
  if (error instanceof GitHubError) return !error.isTransient;
  if (hasCode(error, 'source_failed')) return tries >= MAX_CLONE_TRIES;
  return hasCode(error, 'config_invalid', 'repository_empty');
}

async function runAndReport(context: JobContext): Promise<void> {
  const { job, database, thread, reporter, log, settings } = context;
  const store = databaseStore(database, job.id);
  const stored = await store.read();
  const resumed = stored.length > 0 ? replay(stored) : null;
  if (!resumed) {
    const refusal = await whyRefused(job.trigger, thread, await historyOf(database, job.id));
    if (refusal) return log.info(`No run: ${refusal}.`);
    await markJob(database, job.id, 'accepted');
  }
  try {
    if (!resumed?.ending)
      await (job.trigger.kind === 'verify' ? verifyPullRequest : fixIssue)(context, resumed?.started.task);
  } catch (error) {
    if (!isLasting(error, job)) throw error;
    log.warn({ reason: error.message }, 'The run could not start.');
    return thread.upsertComment(`${job.id}:status`, cannotStartNotice(error, job.trigger.kind));
  }

  const events = await store.read();
  if (events.length === 0) return;
  const state = replay(events);
  await exportTrace(settings.home, events).catch((err) => log.warn({ err }, 'The trace folder could not be written.'));
  await reporter.post(state);
  await postVerdictAsCheck(context, state);
  log.info(
    { outcome: state.ending?.outcome, publication: state.publication, usage: state.usage },
    'The run has ended.',
  );
}

async function fixIssue(context: JobContext, resumed: Task | undefined): Promise<void> {
  const { job, client, thread, model, signal, log } = context;
  const issueNumber = job.trigger.issue.number;
  await withTree(await sourceOf(client, resumed?.base), signal, async (tree) => {
    const plan = resumed || !tree.base.commit ? null : await planBranch(client, issueNumber, tree.base.commit);
    if (plan?.pullRequest && plan.isTakenOver) {
      return thread.upsertComment(`${job.id}:status`, takenOverNotice(plan.pullRequest.number));
    }
    const publisher = githubPublisher(client, issueNumber, tree, (err) =>
      log.warn({ err }, 'The check was not posted.'),
    );
    const configured = await settingsFor(tree, context.settings);
    await work(context, {
      ...configured,
      task: resumed ?? (await taskFor(context, tree.base)),
      tree,
      model,
      publisher,
    });
  });
}

async function verifyPullRequest(context: JobContext, resumed: Task | undefined): Promise<void> {
  const { job, client, settings, signal } = context;
  const change = await pullRequestChange(client, job.trigger.issue.number);
  const base = resumed ? await sourceOf(client, resumed.base) : change.base;
  await withTree(base, signal, async (tree) => work(context, await verification(change, tree, settings, signal)));
}

async function work(context: JobContext, parts: Work): Promise<void> {
  const { job, reporter, database, sandboxes, redact, signal, log } = context;
  log.info({ base: parts.tree.base.description }, 'Working on the run.');
  try {
    await runTask({
      ...parts,
      id: job.id,
      sandboxes,
      store: databaseStore(database, job.id),
      redact,
      signal,
      onEvent(event, state) {
        log.debug({ seq: event.seq, type: event.type, step: state.step }, 'event');
        reporter.update(state);
      },
      onError: (err) => log.error({ err }, 'The run met an error.'),
    });
  } finally {
    await reporter.stop();
  }
}

/** The tip of the default branch, or the very commit on which a resumed run began. */
async function sourceOf(client: RepositoryClient, base: Base | undefined): Promise<Source> {
  const { data } = await client.call('read the repository', ({ rest }) => rest.repos.get(client.at));
  return githubSource(
    client,
    data.clone_url,
    `refs/heads/${base?.branch ?? data.default_branch}`,
    base?.commit ?? undefined,
  );
}

async function taskFor({ job, thread, database }: JobContext, base: Base): Promise<Task> {
  const { parentRun } = await historyOf(database, job.id);
  const inherited = parentRun !== null && inheritance(replay(await databaseStore(database, parentRun).read()));
  return newTask({ goal: 'fix', issue: await thread.asTriggered(), hint: job.trigger.hint, base, ...inherited });
}

async function postVerdictAsCheck({ client, log }: JobContext, state: RunState): Promise<void> {
  const { givenCommit } = state.started.task;
  const [given] = state.candidates;
  if (givenCommit === null || !given?.verdict) return;
  await postCheck(client, givenCommit, checkReport(state, { ...given, verdict: given.verdict }, givenCommit)).catch(
    (err) => {
      if (!(err instanceof GitHubError) || err.isTransient) throw err;
      log.warn({ err }, 'The check was not posted.');
    },
  );
}
