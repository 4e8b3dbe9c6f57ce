import { existsSync } from 'node:fs';
import { mkdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it } from '@jest/globals';
import { pino } from 'pino';
import type { Database } from '../../../src/adapters/store/database.js';
import { embeddedDatabase } from '../../../src/adapters/store/embedded.js';
import { migrate } from '../../../src/adapters/store/migrations.js';
import { searchRuns, tallyDays } from '../../../src/adapters/store/run-search.js';
import { deleteExpired } from '../../../src/runtime/service/retention.js';
import { JobRuns } from '../../../src/runtime/workspace/job-runs.js';
import { Logs } from '../../../src/runtime/workspace/logs.js';
import { ownTraces } from '../../../src/runtime/workspace/traces.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';
import { folderOf } from '../../support/trees.js';
import { backupOf, restore } from './backups.js';
import { addJob, emptyOut, everyRow, storedFormat } from './records.js';

let database: Database;
let released: Record<string, string[]>;
beforeAll(async () => {
  database = await embeddedDatabase(await newHome());
  whenFileEnds(database.close);
});
// The file is what version 0.2 stored. When a test here fails, mend the migration and leave the file alone.
beforeEach(async () => {
  await database.sql.exec(`DROP SCHEMA IF EXISTS patchpilot CASCADE; ${storedFormat('database-v3/database.sql')}`);
  released = await everyRow(database);
  await migrate(database);
});

async function listed(onError: (error: unknown) => void = (error) => expect(error).toBeUndefined()) {
  const jobs = new JobRuns({ database, logs: new Logs(), githubUrl: 'https://github.com', hasApp: true, onError });
  while ((await jobs.catchUp()) > 0);
  return { runs: await searchRuns(database, { limit: 10 }), days: await tallyDays(database, '2026-01-01') };
}

it('opens a database of version 3 with every row, and lists its runs', async () => {
  const { migrations, ...data } = released;

  const { runs, days } = await listed();

  expect(await everyRow(database)).toMatchObject(data);
  expect(runs).toMatchObject([
    { title: 'Adding subtracts', status: 'queued', durationMs: null },
    { title: 'Ошибка: "it" breaks', status: 'not_reproduced', costUsd: 0.0004 },
    { title: 'The sum is wrong', status: 'verified', durationMs: 1808, pullRequest: { number: 2, state: 'merged' } },
  ]);
  expect(days).toContainEqual({ day: '2026-12-25', status: 'verified', runs: 1, merged: 1, costUsd: 0.0012 });
  expect(await searchRuns(database, { text: 'ОШИБ', limit: 10 })).toHaveLength(1);
});

it('leaves a damaged log off the list, and says so once', async () => {
  await addJob(database, 'no JSON', { finishedDaysAgo: 0 });
  const errors: unknown[] = [];

  await listed((error) => errors.push(error));

  expect([(await listed()).runs.length, errors.length]).toEqual([3, 1]);
});

it('makes the same list again from a backup, and lets no row of the list stand in the way of a restore', async () => {
  const [before, file] = [await listed(), await backupOf(database)];
  await emptyOut(database);
  await database.sql.exec("INSERT INTO patchpilot.sign_ins VALUES ('digest', now())");

  await restore(database, file);

  const after = await listed();
  expect(after.runs).toEqual(before.runs);
  expect(new Set(after.days)).toEqual(new Set(before.days));
});

it("takes expired runs off the list and the chart, and deletes the workspace's old traces", async () => {
  await listed();
  await database.sql.exec(
    "UPDATE patchpilot.jobs SET line = number, finished_at = now() - interval '9 days' WHERE repository = 1001",
  );
  const home = await folderOf({});
  const logOf = (name: string) => join(ownTraces(home), name, 'events.jsonl');
  for (const name of ['old', 'new'])
    await mkdir(join(logOf(name), '..'), { recursive: true }).then(() => writeFile(logOf(name), ''));
  await utimes(logOf('old'), 0, 0);

  await deleteExpired({
    database,
    days: 7,
    home,
    log: pino({ level: 'silent' }),
    signal: new AbortController().signal,
  });

  expect(await listed()).toMatchObject({
    runs: [{ title: 'Adding subtracts' }],
    days: [{ status: 'queued', runs: 1 }],
  });
  expect([existsSync(logOf('old')), existsSync(logOf('new'))]).toEqual([false, true]);
});
