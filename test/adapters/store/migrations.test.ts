import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { expect, it } from '@jest/globals';
import { openDatabase } from '../../../src/adapters/store/database.js';
import { databaseStore } from '../../../src/adapters/store/database-store.js';
import { startWorker, untilIdle } from '../../runtime/queue/queue-bench.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';

it('opens the database of version 0.1, and runs the jobs that were unfinished in it', async () => {
  const home = await newHome();
  const released = await PGlite.create(join(home, 'database'));
  await released.exec(await readFile(new URL('../../../fixtures/formats/v1/database.sql', import.meta.url), 'utf8'));
  await released.close();
  const database = await openDatabase({ home });
  whenTestEnds(database.close);

  const runs: Record<number, object[]> = { 1: [], 2: [] };
  await startWorker(database, {
    async run({ trigger, store, history }) {
      const { parentRun } = await history();
      const parent = parentRun ? await databaseStore(database, parentRun).read() : [];
      runs[trigger.issue.number]?.push({
        ...trigger,
        events: (await store.read()).length,
        parentEvents: parent.length,
      });
    },
  });
  await untilIdle(database);

  expect(runs).toMatchObject({
    1: [
      { at: '2026-01-05T09:00:01Z', events: 2, parentEvents: 3 },
      { at: '2026-01-05T09:00:02Z', events: 0, parentEvents: 2 },
    ],
    2: [{ issue: { body: expect.stringContaining('\0') }, events: 0, parentEvents: 0 }],
  });
  const { rows } = await database.sql.query(`SELECT installation, asked_at FROM patchpilot.jobs WHERE number = 2`);
  expect(rows).toEqual([{ installation: 2, asked_at: new Date('2026-01-05T09:00:03Z') }]);
});
