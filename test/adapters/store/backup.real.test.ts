import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { beforeAll, expect, it } from '@jest/globals';
import { writeBackup } from '../../../src/adapters/store/backup.js';
import { type Database, openDatabase, type Sql } from '../../../src/adapters/store/database.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { describeNeeding } from '../../support/needs.js';
import { startPostgres } from '../../support/postgres.js';
import { backupBehaviour, fill, restore } from './backups.js';
import { addJob, emptyOut, everyRow } from './records.js';

describeNeeding('postgres', 'on PostgreSQL', () => {
  let database: Database;
  beforeAll(async () => {
    const postgres = await startPostgres();
    whenFileEnds(postgres.stop);
    database = await openDatabase({ home: '', url: await postgres.newDatabase() });
    whenFileEnds(database.close);
  });

  backupBehaviour(() => database);

  it('holds the database as it was at one moment, while jobs go on arriving', async () => {
    await fill(database);
    const before = await everyRow(database);
    let arrivals = 0;
    const interrupted = (sql: Sql): Sql => ({
      ...sql,
      query: (text, values) => sql.query<never>(text, values).finally(() => addJob(database, `late ${arrivals++}`)),
    });
    const busy: Database = {
      ...database,
      sql: { ...database.sql, transaction: (work) => database.sql.transaction((sql) => work(interrupted(sql))) },
    };
    const file = new PassThrough();

    const [bytes] = await Promise.all([buffer(file), writeBackup(busy, file)]);

    await emptyOut(database);
    await restore(database, bytes);
    expect(arrivals).toBeGreaterThan(5);
    expect(await everyRow(database)).toEqual(before);
  });
});
