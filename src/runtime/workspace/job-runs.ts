import type { Database } from '../../adapters/store/database.js';
import { eventsAfter } from '../../adapters/store/database-store.js';
import {
  cancelJob,
  findJob,
  type JobRecord,
  markSummarized,
  pullRequestState,
  reopenJob,
  repeatJob,
  unsummarizedJobs,
} from '../../adapters/store/job-runs.js';
import { JOB_ID, parseTrigger } from '../../adapters/store/jobs.js';
import { isOutage } from '../../adapters/store/outages.js';
import { type StoredSummary, saveSummaries } from '../../adapters/store/run-summaries.js';
import { type Ending, EVENT_VERSION } from '../../core/events.js';
import { type RunLog, summarize, wasCutShort } from '../../core/run-summary.js';
import { isOnPullRequest, TRIGGER_VERSION, type Trigger } from '../../core/trigger.js';
import type { Logs } from './logs.js';
import { type OpenRun, STOPPED } from './runs.js';

const BATCH = 25;

/** The command that asks for the same again. A failure of CI has no sender who could give one. */
const REPEATED_AS: Partial<Record<Trigger['kind'], Trigger['kind']>> = {
  label: 'retry',
  retry: 'retry',
  reproduce: 'reproduce',
  verify: 'verify',
  revise: 'revise',
  review: 'revise',
  migrate: 'migrate',
};

interface Parts {
  database: Database;
  logs: Logs;
  githubUrl: string;
  /** Without one, nobody would take a job up. */
  hasApp: boolean;
  onError(error: unknown): void;
}

/** The App's runs. Every action goes through its queue, so the worker may be any process. */
export class JobRuns {
  constructor(private readonly parts: Parts) {}

  async open(id: string): Promise<OpenRun | null> {
    const { database, githubUrl, hasApp } = this.parts;
    const job = JOB_ID.test(id) ? await findJob(database, id) : null;
    if (!job) return null;
    const trigger = parseTrigger(job.trigger);
    const { log, summary } = await this.#read(job);
    const { pullRequest, repository } = summary;
    const state = pullRequest && (await pullRequestState(database, trigger.repository.id, pullRequest.number));
    return {
      ...log,
      summary: { ...summary, pullRequest: pullRequest && { ...pullRequest, state } },
      issueUrl: `${githubUrl}/${repository}/${isOnPullRequest(trigger) ? 'pull' : 'issues'}/${trigger.issue.number}`,
      refusal: log.state ? undefined : refusalOf(job),
      ...(hasApp && this.#actions(job, trigger, log)),
    };
  }

  /** Brings the list up to date, a batch at a time. Returns how many finished jobs that were. */
  async catchUp(): Promise<number> {
    const { database, onError } = this.parts;
    const jobs = await unsummarizedJobs(database, BATCH);
    const summaries: StoredSummary[] = [];
    for (const job of jobs) {
      const read = await this.#read(job).catch((error) => {
        if (isOutage(error)) throw error;
        // One damaged log must not keep the others off the list.
        onError(error);
      });
      if (read?.log.state) summaries.push(read.summary);
    }
    const finished = jobs.flatMap(({ id, isFinished }) => (isFinished ? id : []));
    await saveSummaries(database, summaries);
    await markSummarized(database, finished);
    return finished.length;
  }

  async #read(job: JobRecord): Promise<{ log: RunLog; summary: StoredSummary }> {
    const { database, logs } = this.parts;
    const log = await logs.read(job.id, async (seq) => {
      const events = await eventsAfter(database, job.id, seq);
      return { events, position: events.at(-1)?.seq ?? seq };
    });
    const { repository, issue } = parseTrigger(job.trigger);
    const heading = {
      id: job.id,
      origin: 'app',
      goal: 'fix',
      title: issue.title,
      repository: `${repository.owner}/${repository.name}`,
      issueNumber: issue.number,
      startedAt: job.receivedAt.toISOString(),
    } as const;
    const unfinished = job.isHeld && log.state ? 'running' : 'queued';
    const finished = log.state ? 'interrupted' : refusalOf(job)?.outcome;
    const summary = summarize(heading, log, (job.isFinished && finished) || unfinished);
    const { publication } = log.state ?? {};
    const openedPullRequest = publication?.kind === 'pull_request' && !publication.wasOpen;
    return { log, summary: { ...summary, traces: null, repositoryId: repository.id, openedPullRequest } };
  }

  #actions(job: JobRecord & { isOvertaken: boolean }, trigger: Trigger, { state, events }: RunLog) {
    const { database } = this.parts;
    const { id } = job;
    if (!job.isFinished && !state?.ending) return { stop: () => cancelJob(database, id, STOPPED) };
    const kind = REPEATED_AS[trigger.kind];
    const isResumable = job.isFinished && !job.isOvertaken && state && wasCutShort(state);
    const resume = () => {
      const at = new Date().toISOString();
      return reopenJob(database, id, { version: EVENT_VERSION, seq: events.length + 1, at, type: 'run_resumed' });
    };
    const retry: OpenRun['retry'] = kind && (({ hint }) => repeatJob(database, id, repeated(trigger, kind, hint)));
    return { retry, resume: isResumable ? resume : undefined };
  }
}

/** In the name of the same person, whose access is checked again, and for the issue as they approved it. */
function repeated(trigger: Trigger, kind: Trigger['kind'], hint: string | undefined): Trigger {
  const { review, ...same } = trigger;
  const words = kind === trigger.kind && kind !== 'retry' ? trigger.hint : null;
  return {
    ...same,
    version: TRIGGER_VERSION,
    kind,
    hint: [words, hint].filter(Boolean).join('\n') || null,
    commentId: null,
    isOnPullRequest: isOnPullRequest(trigger),
  };
}

function refusalOf({ isFinished, cancelReason, setAsideReason }: JobRecord): Ending | undefined {
  if (!isFinished) return undefined;
  if (cancelReason !== null) return { outcome: 'cancelled', reason: cancelReason };
  return {
    outcome: 'error',
    reason: setAsideReason ?? 'The App started no run.',
    remedy: "Its comment on GitHub, or else the server's log, says why. The issue must be open.",
  };
}
