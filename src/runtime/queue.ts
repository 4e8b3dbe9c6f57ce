import { PgBoss } from 'pg-boss';
import type { Logger } from 'pino';
import type { Database } from '../adapters/store/database.js';
import { insertJob, issueKey, type Job, markJob, takeJobUpTo } from '../adapters/store/jobs.js';
import { Suspension } from '../core/errors.js';
import type { Trigger } from '../core/trigger.js';

const QUEUE = 'jobs';
/** With the delays below, a job outlasts about four hours of GitHub being down. */
const MAX_TRIES = 60;

export interface Queue {
  /** The job is stored when this resolves. `false`: this delivery was stored before. */
  add(delivery: string, trigger: Trigger): Promise<boolean>;
  /** A job whose handler throws is tried again later. */
  work(concurrency: number, handle: (job: Job, signal: AbortSignal) => Promise<void>): Promise<void>;
  /** Suspends the runs under way and hands their jobs back. */
  stop(): Promise<void>;
}

export async function startQueue(database: Database, log: Logger): Promise<Queue> {
  const boss = new PgBoss({
    ...database.queueConnection,
    useListenNotify: true,
    schedule: false,
    superviseIntervalSeconds: 5,
    monitorIntervalSeconds: 5,
  });
  boss.on('error', (err) => log.error({ err }, 'The queue met an error.'));
  await boss.start();
  await boss.createQueue(QUEUE, {
    notify: true,
    retryLimit: MAX_TRIES,
    retryDelay: 1,
    retryBackoff: true,
    retryDelayMax: 300,
    heartbeatSeconds: 30,
    expireInSeconds: 23 * 3600,
  });
  const stopping = new AbortController();

  /** An older job of the issue may be waiting for its retry. It goes first, so runs happen in the order asked for. */
  async function handleUpTo(id: string, handle: (job: Job, signal: AbortSignal) => Promise<void>, lost: AbortSignal) {
    const handedBack = new AbortController();
    lost.addEventListener('abort', () => handedBack.abort(new Suspension('The queue took the job back.')));
    const signal = AbortSignal.any([stopping.signal, handedBack.signal]);
    for (let job = await takeJobUpTo(database, id); job; job = await takeJobUpTo(database, id)) {
      if (job.tries <= MAX_TRIES) await handle(job, signal);
      else log.error({ job: job.id }, `Gave up on a job after ${MAX_TRIES} tries.`);
      await markJob(database, job.id, 'finished');
    }
  }

  return {
    add: (delivery, trigger) =>
      database.sql.transaction(async (transaction) => {
        const id = await insertJob(transaction, delivery, trigger);
        const db = { executeSql: (text: string, values?: unknown[]) => transaction.query(text, values) };
        if (id) await boss.send(QUEUE, {}, { id, group: { id: issueKey(trigger) }, db });
        return id !== null;
      }),

    async work(localConcurrency, handle) {
      const options = {
        localConcurrency,
        groupConcurrency: 1,
        pollingIntervalSeconds: 1,
        notifyPollingIntervalSeconds: 1,
        burstWhenBatchFull: true,
      };
      await boss.work(QUEUE, options, async ([entry]) => {
        if (!entry) return;
        await handleUpTo(entry.id, handle, entry.signal).catch((err) => {
          if (!(err instanceof Suspension)) log.warn({ err, job: entry.id }, 'A job failed, and will be tried again.');
          // pg-boss stores what is thrown, and errors of HTTP clients carry their requests.
          throw new Error('The job did not finish.');
        });
      });
    },

    async stop() {
      stopping.abort(new Suspension('PatchPilot is stopping.'));
      await boss.stop({ graceful: true, timeout: 60_000 });
    },
  };
}
