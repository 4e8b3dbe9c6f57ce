import { randomUUID } from 'node:crypto';
import { mkdir, readdir, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { pino } from 'pino';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { noteEndedRun } from '../../../src/adapters/store/ended-runs.js';
import { notePullRequest, type PullRequestState } from '../../../src/adapters/store/pull-requests.js';
import { parseEvent } from '../../../src/core/events.js';
import { isAnswering } from '../../../src/runtime/service/health.js';
import { createMetrics } from '../../../src/runtime/service/metrics.js';
import { deleteExpired, readRetentionDays } from '../../../src/runtime/service/retention.js';
import { addJob, type JobRecord, storedFormat } from '../../adapters/store/records.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';
import { samplesIn } from '../../support/metrics.js';
import { folderOf } from '../../support/trees.js';

let database: Database;
beforeAll(async () => {
  database = await openDatabase({ home: await newHome() });
  whenFileEnds(database.close);
});
beforeEach(async () => {
  const tables = ['jobs', 'events', 'spending', 'pull_requests', 'ended_runs'];
  await database.sql.exec(tables.map((table) => `DELETE FROM patchpilot.${table}`).join(';'));
});

const { signal } = new AbortController();
const keepDays = async (days: number, home?: string) =>
  deleteExpired({ database, days, home: home ?? (await folderOf({})), log: pino({ level: 'silent' }), signal });

describe('retention', () => {
  const old = { finishedDaysAgo: 31 };

  it.each<[string, Record<string, JobRecord>, string[]]>([
    ['a line of old jobs', { a: old, b: old }, []],
    ['an old job that never joined a line', { a: { ...old, line: null } }, []],
    ['a line with a recent job', { a: old, b: { finishedDaysAgo: 29 } }, ['a', 'b']],
    ['a line with an unfinished job', { a: old, b: {} }, ['a', 'b']],
    ['a line that goes on in its pull request', { a: old, b: { number: 2, line: 1 } }, ['a', 'b']],
    ['a job whose line is not known yet', { a: old, b: { number: 2, line: null } }, ['a', 'b']],
    ['a recent job on another issue', { a: old, b: { number: 2 } }, ['b']],
    ['the same number in another repository', { a: old, b: { repository: 2, line: null } }, ['b']],
  ])('keeps the right jobs and events, given %s', async (_, jobs, kept) => {
    for (const [name, record] of Object.entries(jobs)) await addJob(database, name, record);

    await keepDays(30);

    const { rows } = await database.sql.query(
      `SELECT ARRAY(SELECT delivery FROM patchpilot.jobs ORDER BY 1) AS jobs,
              ARRAY(SELECT event FROM patchpilot.events ORDER BY 1) AS events`,
    );
    expect(rows).toEqual([{ jobs: kept, events: kept }]);
  });

  it('goes on until no batch is left', async () => {
    for (let number = 1; number <= 30; number++) await addJob(database, `${number}`, { ...old, number });

    await keepDays(30);

    expect((await database.sql.query('SELECT FROM patchpilot.jobs')).rows).toEqual([]);
  });

  it("deletes the old traces of deleted jobs, and neither a kept job's nor the command line's", async () => {
    const home = await folderOf({});
    const [expired, deletedElsewhere, recent] = [await addJob(database, 'a', old), randomUUID(), randomUUID()];
    const kept = [await addJob(database, 'b', { number: 2 }), '20200101T000000-abcdef', recent];
    for (const name of [expired, deletedElsewhere, ...kept]) {
      await mkdir(join(home, 'traces', name), { recursive: true });
      if (name !== recent) await utimes(join(home, 'traces', name), 0, 0);
    }

    await keepDays(30, home);

    expect((await readdir(join(home, 'traces'))).sort()).toEqual(kept.sort());
  });

  it('is off unless it is set, and outlasts the week in which GitHub can repeat a webhook', () => {
    expect(readRetentionDays({})).toBeNull();
    expect(readRetentionDays({ PATCHPILOT_RETENTION_DAYS: '7' })).toBe(7);
    for (const days of ['0', '6', '30d'])
      expect(() => readRetentionDays({ PATCHPILOT_RETENTION_DAYS: days })).toThrow('PATCHPILOT_RETENTION_DAYS');
  });
});

describe('metrics', () => {
  const scrape = async (source = database) => samplesIn(await createMetrics(source).render());
  const log = storedFormat('v1/events.jsonl').toString().trimEnd().split('\n').map(parseEvent);
  const logOf = (run: string) => log.map((event) => (event.type === 'run_started' ? { ...event, run } : event));
  const spend = (run: string) =>
    database.sql.query(
      'INSERT INTO patchpilot.spending (run, call, repository, input_tokens, output_tokens, usd) VALUES ($1, 1, 1, 70, 5, 0.1)',
      [run],
    );

  it.each<[PullRequestState[], number, number]>([
    [['open', 'open'], 0, 0],
    [['merged', 'open', 'merged'], 1, 0],
    [['closed', 'open'], 0, 1],
    [['merged', 'closed'], 1, 0],
    [['open', 'closed', 'open', 'merged'], 1, 1],
  ])('count a pull request once that is reported as %j', async (states, merged, closed) => {
    for (const state of states) await notePullRequest(database, 1, 2, state);

    expect(await scrape()).toMatchObject({
      patchpilot_pull_requests_opened_total: 1,
      patchpilot_pull_requests_merged_total: merged,
      patchpilot_pull_requests_closed_unmerged_total: closed,
    });
  });

  it('count a run once, also after its job is deleted, and no call that may still turn out cheaper', async () => {
    const [ended, underWay] = [await addJob(database, 'a', { finishedDaysAgo: 99 }), randomUUID()];
    for (const events of [logOf(ended), logOf(ended), logOf(underWay).slice(0, -1)])
      await noteEndedRun(database, events);
    for (const run of [ended, underWay]) await spend(run);

    await keepDays(30);

    expect(await scrape()).toMatchObject({
      'patchpilot_runs_total{outcome="verified"}': 1,
      'patchpilot_runs_total{outcome="error"}': 0,
      'patchpilot_run_duration_seconds_bucket{outcome="verified",le="10"}': 1,
      'patchpilot_run_duration_seconds_bucket{outcome="verified",le="+Inf"}': 1,
      'patchpilot_run_duration_seconds_sum{outcome="verified"}': 2.69,
      'patchpilot_model_tokens_total{direction="input"}': 70,
      'patchpilot_model_tokens_total{direction="output"}': 5,
      patchpilot_model_cost_dollars_total: 0.1,
    });
  });

  const answering = (query: () => Promise<never>): Database => ({ ...database, sql: { ...database.sql, query } });

  it("leave out the database's figures while it is down, and keep the rest", async () => {
    const samples = await scrape(answering(() => Promise.reject(new Error('Down.'))));

    expect(samples).toMatchObject({ patchpilot_database_up: 0, process_resident_memory_bytes: expect.any(Number) });
    expect(samples).not.toHaveProperty('patchpilot_pull_requests_opened_total');
  });

  it('take a database that never answers for one that is down', async () => {
    expect(await isAnswering(answering(() => new Promise(() => {})))).toBe(false);
  });
});
