import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { databaseStore } from '../../../src/adapters/store/database-store.js';
import { insertJob, type JobHistory } from '../../../src/adapters/store/jobs.js';
import { queueStatus, setPaused } from '../../../src/adapters/store/queue-status.js';
import { Cancellation, PatchPilotError, Postponement, Suspension } from '../../../src/core/errors.js';
import type { RunEvent } from '../../../src/core/events.js';
import type { ArrivingJob, JobHandlers, RunningJob } from '../../../src/runtime/queue/job.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';
import { until } from '../../support/until.js';
import { fired, nameOf, progress, startWorker, triggerOf, untilIdle, untilReceived } from './queue-bench.js';

let database: Database;
beforeAll(async () => {
  database = await openDatabase({ home: await newHome() });
  whenFileEnds(database.close);
});
beforeEach(() => database.sql.exec('TRUNCATE patchpilot.jobs, patchpilot.events, patchpilot.pause'));

const everyJob = (change: string) => database.sql.exec(`UPDATE patchpilot.jobs SET ${change}`);
const countOf = async (condition: string) =>
  (await database.sql.query(`SELECT FROM patchpilot.jobs WHERE ${condition}`)).rows.length;
/** As if the worker had gone silent for the whole timeout. */
const letTurnsLapse = () => database.sql.exec(`UPDATE pgboss.job SET state = 'failed' WHERE state = 'active'`);

it('runs the jobs of a line in the order asked, and tells each what came before it', async () => {
  const seen: [string, JobHistory][] = [];
  const ids: string[] = [];
  await setPaused(database, true);
  const worker = await startWorker(database, {
    receive: async (job) => (nameOf(job) === 'answered' ? null : 1),
    async run(job) {
      if (nameOf(job) === 'refused') return;
      await job.accept();
      await job.store.append(progress(1));
      seen.push([nameOf(job), await job.history()]);
      ids.push(job.id);
    },
  });
  await worker.add('on the pull request', { issue: 2, second: 2 });
  await worker.add('in the same second', { second: 2 });
  for (const name of ['answered', 'refused', 'delivered late']) await worker.add(name, { second: 1 });
  await untilReceived(database);
  expect(await queueStatus(database)).toMatchObject({ paused: true, waiting: 4, running: 0, workers: 1 });

  await setPaused(database, false);
  await untilIdle(database);

  expect(seen).toMatchObject([
    ['delivered late', { parentRun: null, arrivedDuringRun: false, acceptedToday: [], earlier: [] }],
    ['on the pull request', { parentRun: ids[0], arrivedDuringRun: true }],
    [
      'in the same second',
      {
        parentRun: ids[1],
        acceptedToday: ids.slice(0, 2),
        earlier: [{ hint: 'delivered late' }, { hint: 'on the pull request' }],
      },
    ],
  ]);
});

describe('a job that is stopped', () => {
  const counts: number[] = [];
  async function receive(job: ArrivingJob): Promise<number | null> {
    if (nameOf(job) !== 'stop') return job.trigger.issue.number % 100;
    const stop = () => job.cancelEarlier([job.trigger.issue.number], 'Ada stopped the run.');
    counts.push(await stop(), await stop());
    return null;
  }
  beforeEach(() => void counts.splice(0));

  it('learns of it while it runs, and takes with it only what was asked for earlier in its line', async () => {
    const ran: [string, unknown, boolean][] = [];
    const run = async (job: RunningJob) => {
      await job.accept();
      await job.store.append(progress(1));
      if (nameOf(job) === 'running') await fired(job.cancelled);
      ran.push([nameOf(job), job.cancelled.reason, (await job.history()).arrivedDuringRun]);
    };
    const worker = await startWorker(database, { receive, run }, { concurrency: 1 });
    await worker.add('running');
    await until(() => countOf('accepted_at IS NOT NULL'));
    await worker.add('waiting, from its pull request', { issue: 101, second: 5 });
    await worker.add('asked later', { second: 6 });
    await worker.add('of another repository', { repository: 2 });
    await untilReceived(database);

    await worker.add('stop', { second: 5 });
    await until(() => counts.length > 0);
    await worker.add('asked earlier, delivered late', { second: 4 });
    await untilIdle(database);

    expect(counts).toEqual([2, 2]);
    expect(ran).toEqual([
      ['running', new Cancellation('Ada stopped the run.'), false],
      ['of another repository', undefined, false],
      ['asked later', undefined, false],
    ]);
  });

  it('is closed though it was put off and the queue is paused', async () => {
    const wasCancelled: boolean[] = [];
    const run = async (job: RunningJob) => {
      wasCancelled.push(job.cancelled.aborted);
      await job.store.append(progress(1));
      if (!job.cancelled.aborted) throw new Postponement('A rate limit.', new Date(Date.now() + 3600_000));
    };
    const worker = await startWorker(database, { receive, run });
    await worker.add('put off');
    await until(() => countOf(`due_at > now() + interval '59 minutes' AND tries = 0 AND failures = 0`));
    await setPaused(database, true);

    await worker.add('stop');
    await untilIdle(database);

    expect(wasCancelled).toEqual([false, true]);
  });
});

it('lets no run overtake a job of its issue whose intake waits for another try', async () => {
  const ran: string[] = [];
  const worker = await startWorker(database, {
    async receive(job) {
      if (nameOf(job) === 'earlier' && job.tries === 1) throw new Error('GitHub is down.');
      return 1;
    },
    run: async (job) => void ran.push(`${nameOf(job)}, try ${job.tries}`),
  });

  await worker.add('earlier');
  await worker.add('later');
  await untilIdle(database);

  expect(ran).toEqual(['earlier, try 1', 'later, try 1']);
});

it('hands a run back when it stops, and does not count that try', async () => {
  const tries: number[] = [];
  const run = async (job: RunningJob) => {
    if (tries.push(job.tries) === 1) await fired(job.signal);
  };
  const first = await startWorker(database, { run });
  await first.add('long');
  await until(() => tries.length > 0);

  await first.stop();
  expect(await countOf('lease IS NULL AND finished_at IS NULL AND crashes + failures = 0')).toBe(1);
  await startWorker(database, { run });
  await untilIdle(database);

  expect(tries).toEqual([1, 1]);
});

it('lets a worker that has lost its job write nothing more, nor finish it', async () => {
  const holders: (RunningJob & Partial<ArrivingJob>)[] = [];
  const ends: (() => void)[] = [];
  const run = (job: RunningJob) =>
    new Promise<void>((end) => {
      holders.push(job);
      ends.push(end);
    });
  await (await startWorker(database, { run })).add('contested');
  await until(() => holders.length === 1);
  await letTurnsLapse();
  await until(() => holders.length === 2);
  const [loser, winner] = holders as [RunningJob & ArrivingJob, RunningJob];

  const writes = [
    loser.store.append(progress(1, 'stale')),
    loser.accept(),
    loser.confirm(),
    loser.cancelEarlier([1], ''),
  ];
  await Promise.all(writes.map((write) => expect(write).rejects.toBeInstanceOf(Suspension)));
  ends[0]?.();
  await winner.confirm();
  await winner.store.append(progress(1, 'fresh'));

  expect([loser.signal.aborted, winner.signal.aborted]).toEqual([true, false]);
  expect(await databaseStore(database, winner.id).read()).toEqual([progress(1, 'fresh')]);
  expect(await countOf('accepted_at IS NULL AND finished_at IS NULL')).toBe(1);
  ends[1]?.();
});

it("fires a finished job's signal, so that nothing that listens to it stays in memory", async () => {
  const signals: AbortSignal[] = [];

  await (await startWorker(database, { run: async ({ signal }) => void signals.push(signal) })).add('short');
  await untilIdle(database);

  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

it('takes the same event twice, but no other in its place', async () => {
  const outcomes: unknown[] = [];
  const run = async ({ store }: RunningJob) => {
    for (const event of [progress(1, 'a\0\n\ud83d€'), progress(1, 'a\0\n\ud83d€'), progress(1, 'b')]) {
      outcomes.push(await store.append(event).catch(({ code }) => code));
    }
    outcomes.push(await store.read());
  };

  await (await startWorker(database, { run })).add('repeats');
  await untilIdle(database);

  expect(outcomes).toEqual([undefined, undefined, 'store_failed', [progress(1, 'a\0\n\ud83d€')]]);
});

describe('a job is set aside', () => {
  /** Works off one job that has this past. Returns what was reported. */
  async function reportsOf(past: string, handlers: Partial<JobHandlers>): Promise<string[]> {
    const reports: string[] = [];
    await insertJob(database, 'delivery', triggerOf('troubled', {}));
    await everyJob(past);
    await startWorker(database, { setAside: async (_, reason) => void reports.push(reason), ...handlers });
    await untilIdle(database);
    return reports;
  }

  const crashAfter = (event: RunEvent) => async (job: RunningJob) => {
    if (job.tries > 1) return;
    await job.store.append(event);
    await letTurnsLapse();
    await fired(job.signal);
  };
  const fail = (error: Error) => () => Promise.reject(error);
  const outage = new PatchPilotError('github_failed', 'GitHub is down.', 'Wait.');

  it('if it keeps taking its worker down in the same step', async () => {
    const run = crashAfter({ version: 1, seq: 1, at: '', type: 'step_started', step: 'verify' });

    expect(await reportsOf('line = 1, crashes = 4', { run })).toEqual([expect.stringContaining('down 5 times')]);
    expect(await queueStatus(database)).toMatchObject({ setAside: 1, waiting: 0 });
  });

  it('but not if it gets further between the crashes', async () => {
    expect(await reportsOf('line = 1, crashes = 4', { run: crashAfter(progress(1)) })).toEqual([]);
  });

  it.each([
    ['an outage', 59, outage, /60 times in a row. GitHub is down.$/],
    ['an error whose words are not for the public', 8, new Error('CANARY'), /^(?!.*CANARY).*9 times/],
  ])('if it keeps failing with %s', async (_, failures, error, words) => {
    const reports = await reportsOf(`line = 1, failures = ${failures}`, { run: fail(error) });

    expect(reports).toEqual([expect.stringMatching(words)]);
  });

  it('and its report is tried again, but not for ever', async () => {
    let reports = 0;
    const setAside = async () => {
      if (++reports === 1) await everyJob('failures = 58');
      throw outage;
    };

    await reportsOf('line = 1, crashes = 5', { setAside });

    expect(reports).toBe(2);
    expect(await countOf(`set_aside_reason LIKE '%went down%'`)).toBe(1);
  });

  it('without a word to a sender whose rights were never checked', async () => {
    expect(await reportsOf('failures = 59', { receive: fail(outage) })).toEqual([]);
    expect(await queueStatus(database)).toMatchObject({ setAside: 1 });
  });
});
