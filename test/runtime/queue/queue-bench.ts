import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { pino } from 'pino';
import type { Database } from '../../../src/adapters/store/database.js';
import { countUnfinishedJobs } from '../../../src/adapters/store/jobs.js';
import type { RunEvent } from '../../../src/core/events.js';
import type { Trigger } from '../../../src/core/trigger.js';
import type { HeldJob, JobHandlers } from '../../../src/runtime/queue/job.js';
import { Queue, type QueueSettings } from '../../../src/runtime/queue/queue.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { until } from '../../support/until.js';

export interface Where {
  issue?: number;
  repository?: number;
  installation?: number;
  /** The second at which it was asked. */
  second?: number;
}

/** The queue reads no hint, so here it names the job. */
export function triggerOf(name: string, { issue = 1, repository = 1, installation = 1, second = 0 }: Where): Trigger {
  return {
    version: 1,
    kind: 'retry',
    hint: name,
    sender: 'maintainer',
    at: new Date(Date.UTC(2026, 0, 5, 9, 0, second)).toISOString(),
    commentId: null,
    repository: { id: repository, owner: 'acme', name: 'pager', installationId: installation },
    issue: { number: issue, title: 'It is broken', body: '' },
  };
}

export const nameOf = (job: HeldJob) => job.trigger.hint ?? '';

export const progress = (seq: number, overview = ''): RunEvent => ({
  version: 1,
  seq,
  at: '',
  type: 'explored',
  overview,
});

export async function fired(...signals: AbortSignal[]): Promise<void> {
  if (!signals.some(({ aborted }) => aborted)) await Promise.race(signals.map((signal) => once(signal, 'abort')));
}

export const untilIdle = (database: Database) => until(async () => (await countUnfinishedJobs(database)) === 0);

export async function untilReceived({ sql }: Database): Promise<void> {
  const unreceived = 'SELECT FROM patchpilot.jobs WHERE line IS NULL AND finished_at IS NULL';
  await until(async () => (await sql.query(unreceived)).rows.length === 0);
}

/** A worker that stops when the test ends. Unless the handlers say otherwise, each job runs in its own issue's line. */
export async function startWorker(
  database: Database,
  handlers: Partial<JobHandlers>,
  settings: Partial<QueueSettings> = {},
) {
  const usual = { concurrency: 2, totalConcurrency: 32, installationConcurrency: 8, workerTimeoutSeconds: 600 };
  const queue = await Queue.open(database, { ...usual, ...settings }, pino({ level: 'silent' }));
  whenTestEnds(() => queue.stop());
  await queue.work({
    receive: async (job) => job.trigger.issue.number,
    async run() {},
    async setAside() {},
    ...handlers,
  });
  return {
    add: (name: string, where: Where = {}) => queue.add(randomUUID(), triggerOf(name, where)),
    stop: () => queue.stop(),
  };
}
