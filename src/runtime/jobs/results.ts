import { postCheck } from '../../adapters/github/check-run.js';
import { isRefusal } from '../../adapters/github/retries.js';
import { githubReviews } from '../../adapters/github/reviews.js';
import { noteEndedRun } from '../../adapters/store/ended-runs.js';
import { notePullRequest } from '../../adapters/store/pull-requests.js';
import type { Revision } from '../../core/revision.js';
import { type EndedRun, replay } from '../../core/run-state.js';
import { checkReport } from '../../report/proof.js';
import { responseOf, revisionComment, threadReply } from '../../report/revision.js';
import { exportTrace } from '../runs/trace.js';
import { postRunComments } from './issue-reporter.js';
import type { RunContext } from './job-context.js';

/** Tells everyone how the job's run ended, if it had one. It throws if GitHub fails, and is safe to repeat. */
export async function reportResult(context: RunContext): Promise<void> {
  const { job, thread, database, settings, log } = context;
  const events = await job.store.read();
  const state = events.length > 0 ? replay(events) : null;
  if (!state?.ending) return;
  const { ending, publication, usage, started } = state;
  const ended = { ...state, ending };

  await exportTrace(settings.home, events).catch((err) => log.warn({ err }, 'The trace folder could not be written.'));
  await noteEndedRun(database, events);
  if (publication?.kind === 'pull_request')
    await notePullRequest(database, job.trigger.repository.id, publication.number, 'open');

  if (started.task.revision) await answerReviewers(context, ended, started.task.revision);
  else await postRunComments(thread, ended);
  await postVerdictAsCheck(context, ended);
  log.info({ outcome: ending.outcome, publication, usage }, 'The run has ended.');
}

async function answerReviewers({ job, client, thread, log }: RunContext, state: EndedRun, revision: Revision) {
  const reviews = githubReviews(client, revision.pullRequest.number);
  const answers = responseOf(state)?.answers ?? [];
  for (const asked of revision.threads) {
    const answer = answers.find(({ thread: id }) => id === asked.id);
    if (!answer) continue;
    await reviews.reply(asked, threadReply(answer.text, state)).catch((err) => {
      if (!isRefusal(err)) throw err;
      log.warn({ err }, 'A thread could not be answered.');
    });
  }
  await thread.upsertComment(`${job.id}:status`, revisionComment(state, revision));
}

async function postVerdictAsCheck({ client, log }: RunContext, state: EndedRun): Promise<void> {
  const { givenCommit } = state.started.task;
  const [given] = state.candidates;
  if (givenCommit === null || !given?.verdict) return;
  const report = checkReport(state, { ...given, verdict: given.verdict }, givenCommit);
  await postCheck(client, givenCommit, report).catch((err) => {
    if (!isRefusal(err)) throw err;
    log.warn({ err }, 'The check was not posted.');
  });
}
