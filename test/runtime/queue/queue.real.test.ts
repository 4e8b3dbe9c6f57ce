import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it } from '@jest/globals';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { queueStatus } from '../../../src/adapters/store/queue-status.js';
import type { RunningJob } from '../../../src/runtime/queue/job.js';
import { whenFileEnds, whenTestEnds } from '../../support/cleanup.js';
import { describeNeeding } from '../../support/needs.js';
import { POSTGRES_PASSWORD, type Postgres, startPostgres } from '../../support/postgres.js';
import { until } from '../../support/until.js';
import { progress, startWorker, untilIdle } from './queue-bench.js';

describeNeeding('postgres', 'on a PostgreSQL server', () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
    whenFileEnds(postgres.stop);
  });

  async function open(url: string): Promise<Database> {
    const database = await openDatabase({ home: '', url });
    whenTestEnds(database.close);
    return database;
  }

  it('workers that start at once share an empty database, and together keep to lines and limits', async () => {
    const url = await postgres.newDatabase();
    const running = new Set<RunningJob>();
    const crowds: number[][] = [];
    const run = async (job: RunningJob) => {
      crowds.push([...running.add(job)].map(({ trigger }) => trigger.issue.number));
      await until(() => crowds.length >= 3);
      await sleep(20);
      running.delete(job);
    };
    const start = async () => startWorker(await open(url), { run }, { totalConcurrency: 3 });
    const workers = await Promise.all([start(), start(), start()]);
    const database = await open(url);

    await Promise.all(workers.flatMap(({ add }) => [1, 2, 3, 4, 5, 6].map((issue) => add('one of many', { issue }))));
    await untilIdle(database);

    expect(crowds).toHaveLength(18);
    expect(Math.max(...crowds.map(({ length }) => length))).toBe(3);
    expect(crowds.filter((issues) => new Set(issues).size < issues.length)).toEqual([]);
    expect(await queueStatus(database)).toEqual({
      paused: false,
      waiting: 0,
      running: 0,
      setAside: 0,
      oldestWaitingSeconds: 0,
      workers: 3,
    });
  });

  it('a run goes on through a crash of the server, and a job that arrives meanwhile is kept', async () => {
    const database = await open(await postgres.newDatabase());
    const logs: unknown[] = [];
    const worker = await startWorker(database, {
      async run({ trigger, store, confirm }) {
        if (trigger.hint === 'first') {
          let calls: Promise<unknown> | undefined;
          const whileDown = async () => {
            calls = Promise.all([store.append(progress(1)), confirm(), worker.add('second')]);
          };
          await postgres.restart({ mode: 'immediate', whileDown });
          await calls;
        }
        logs.push(await store.read());
      },
    });

    await worker.add('first');
    await until(() => logs.length === 2);

    expect(logs).toEqual([[progress(1)], []]);
  });

  it('a wrong password is named as the cause, and not shown', async () => {
    const url = (await postgres.newDatabase()).replace(POSTGRES_PASSWORD, 'CANARY');

    const error = await openDatabase({ home: '', url }).catch((thrown) => thrown);

    expect(error).toMatchObject({ code: 'store_failed', message: expect.stringMatching(/DATABASE_URL.*password/) });
    expect(JSON.stringify([error, error.stack, error.cause])).not.toContain('CANARY');
  });
});
