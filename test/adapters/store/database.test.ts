import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { databaseStore } from '../../../src/adapters/store/database-store.js';
import { fileStore } from '../../../src/adapters/store/file-store.js';
import { insertJob } from '../../../src/adapters/store/jobs.js';
import { appendEvent } from '../../../src/adapters/store/leases.js';
import { lockFolder } from '../../../src/adapters/store/lock.js';
import type { RunEvent } from '../../../src/core/events.js';
import type { Store } from '../../../src/core/ports/store.js';
import { triggerOf } from '../../runtime/queue/queue-bench.js';
import { newHome } from '../../support/home.js';
import { folderOf } from '../../support/trees.js';

describe('an open database', () => {
  let home: string;
  let database: Database;
  beforeAll(async () => {
    home = await newHome();
    database = await openDatabase({ home });
  });
  afterAll(() => database.close());

  it('cannot be opened again', async () => {
    await expect(openDatabase({ home })).rejects.toThrow('Another PatchPilot process');
  });

  async function storeOfHeldJob(): Promise<Store> {
    const id = randomUUID();
    await insertJob(database, 'delivery', triggerOf('held', {}));
    await database.sql.query('UPDATE patchpilot.jobs SET id = $1, lease = $1', [id]);
    return { ...databaseStore(database, id), append: async (event) => void (await appendEvent(database, id, event)) };
  }

  it.each([
    ['the database', storeOfHeldJob],
    ['a file beside it', async () => fileStore(join(home, 'events.jsonl'))],
  ])("keeps a run's events in order and exact, in %s", async (_, open) => {
    const events = Array.from(
      { length: 11 },
      (_, index): RunEvent => ({ version: 1, seq: index + 1, at: '', type: 'explored', overview: 'a\0\n\ud83d€' }),
    );
    const store = await open();
    expect(await store.read()).toEqual([]);

    for (const event of events) await store.append(event);

    expect(await store.read()).toEqual(events);
  });
});

it('refuses a database that a newer PatchPilot wrote, and lets go of its lock', async () => {
  const home = await newHome();
  const newer = await openDatabase({ home });
  await newer.sql.exec('INSERT INTO patchpilot.migrations SELECT max(version) + 1 FROM patchpilot.migrations');
  await newer.close();

  await expect(openDatabase({ home })).rejects.toMatchObject({ code: 'store_failed', remedy: 'Upgrade PatchPilot.' });
  await (await lockFolder(home))();
});

it('names the setting if its home cannot be a folder', async () => {
  const home = join(await folderOf({ home: 'A file.' }), 'home');

  await expect(openDatabase({ home })).rejects.toMatchObject({ remedy: expect.stringContaining('PATCHPILOT_HOME') });
});
