import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { beforeEach, expect, it } from '@jest/globals';
import { writeBackup } from '../../../src/adapters/store/backup.js';
import type { Database } from '../../../src/adapters/store/database.js';
import { notePullRequest } from '../../../src/adapters/store/pull-requests.js';
import { queueStatus, setPaused } from '../../../src/adapters/store/queue-status.js';
import { restoreBackup } from '../../../src/adapters/store/restore.js';
import { addJob, emptyOut, everyRow, storedFormat } from './records.js';

const STORED = storedFormat('backup-v1/first-schema.jsonl.gz');
const edited = (edit: (text: string) => string) => gzipSync(edit(gunzipSync(STORED).toString()));

export async function backupOf(database: Database): Promise<Buffer> {
  const file = new PassThrough();
  return (await Promise.all([buffer(file), writeBackup(database, file)]))[0];
}

export const restore = (database: Database, file: Buffer) => restoreBackup(database, Readable.from([file]));

/** More rows than one fetch takes, more bytes than one insert, and values that are easy to bend. */
export async function fill(database: Database): Promise<void> {
  const run = await addJob(database, 'quotes \' " \\ \\u0000 \r\n \u2028 é 😀', { finishedDaysAgo: 1 });
  await addJob(database, 'waiting');
  await notePullRequest(database, 1, 2, 'closed');
  await setPaused(database, true);
  await database.sql.exec(`
    UPDATE patchpilot.jobs SET cancels = '{1,2}';
    INSERT INTO patchpilot.events SELECT '${run}', seq, repeat('é😀', 2000) FROM generate_series(2, 250) seq;
    INSERT INTO patchpilot.spending (run, call, repository, input_tokens, output_tokens, usd)
    VALUES ('${run}', 1, 9007199254740993, 1, 1, 0.1::float8 + 0.2::float8), ('${run}', 2, 1, 1, 1, NULL)`);
}

/** What holds on both kinds of database. */
export function backupBehaviour(shared: () => Database): void {
  beforeEach(() => emptyOut(shared()));

  it('gives back every row exactly, and numbers new jobs after the old', async () => {
    const database = shared();
    await fill(database);
    const [before, file] = [await everyRow(database), await backupOf(database)];
    await emptyOut(database);

    await restore(database, file);

    expect(await everyRow(database)).toEqual(before);
    await addJob(database, 'new');
    const { rows } = await database.sql.query("SELECT position FROM patchpilot.jobs WHERE delivery = 'new'");
    expect(rows).toEqual([{ position: 3 }]);
  });

  it('covers tables that it has never heard of, whatever they refer to', async () => {
    const database = shared();
    const later = `CREATE TABLE patchpilot.zones (id serial PRIMARY KEY, doc jsonb, bytes bytea);
      CREATE TABLE patchpilot."Areas" ("user" int REFERENCES patchpilot.zones, twice int GENERATED ALWAYS AS ("user" * 2) STORED);`;
    await database.sql.exec(`${later} INSERT INTO patchpilot.zones (doc, bytes) VALUES ('{"a": [1]}', '\\x00ff');
      INSERT INTO patchpilot."Areas" VALUES (1)`);
    const [before, file] = [await everyRow(database), await backupOf(database)];
    await emptyOut(database);
    await database.sql.exec(later);

    await restore(database, file);

    expect(await everyRow(database)).toEqual(before);
  });

  // The file is what format 1 stored. When this fails, mend the reader and leave the file alone.
  it('takes a backup of the first schema through the migrations, and keeps a pause', async () => {
    const database = shared();
    await setPaused(database, true);

    await restore(database, STORED);

    const jobs = await database.sql.query('SELECT delivery, installation, line FROM patchpilot.jobs ORDER BY position');
    const events = await database.sql.query<{ event: string }>('SELECT event FROM patchpilot.events ORDER BY seq');
    expect(jobs.rows).toEqual([
      { delivery: 'finished', installation: 2, line: 1 },
      { delivery: 'waiting', installation: 2, line: null },
    ]);
    expect(events.rows.map(({ event }) => `${event}\n`).join('')).toBe(storedFormat('v1/events.jsonl').toString());
    expect(await queueStatus(database)).toMatchObject({ paused: true, waiting: 1 });
  });

  it('refuses a database that holds data, and leaves it alone', async () => {
    const database = shared();
    await notePullRequest(database, 1, 2, 'open');
    await setPaused(database, true);
    const before = await everyRow(database);

    await expect(restore(database, STORED)).rejects.toThrow('already holds data');

    expect(await everyRow(database)).toEqual(before);
  });

  it('restores nothing from a file that is damaged, cut or newer', async () => {
    const database = shared();
    const flipped = (at: number) => Buffer.from(STORED.map((byte, index) => (index === at ? byte ^ 1 : byte)));
    const files: [string, Buffer, string][] = [
      ['empty', Buffer.alloc(0), 'damaged'],
      ['plain text', Buffer.from('SELECT 1;\n'), 'damaged'],
      ['other JSON', gzipSync('{"version": 9}\n'), 'damaged'],
      ['half', STORED.subarray(0, STORED.length >> 1), 'damaged'],
      ['a byte short', STORED.subarray(0, -1), 'damaged'],
      ['a flipped bit', flipped(STORED.length >> 1), 'damaged'],
      ['a wrong checksum', flipped(STORED.length - 6), 'damaged'],
      ['twice over', Buffer.concat([STORED, STORED]), 'follows its end'],
      ['no end', edited((text) => text.replace(/\["end".*\n/, '')), 'its end is missing'],
      ['a row short', edited((text) => text.replace(/\{"run".*\n/, '')), 'should hold'],
      ['a wrong value', edited((text) => text.replace('"tries": 0', '"tries": "none"')), 'damaged'],
      ['a strange table', edited((text) => text.replace('"table","jobs"', '"table","migrations"')), 'no table'],
      ['a newer format', edited((text) => text.replace('"version":1', '"version":2')), 'newer'],
      ['a newer schema', edited((text) => text.replace('"migrations":1', '"migrations":999')), 'newer'],
    ];
    const before = await everyRow(database);

    for (const [name, file, words] of files) {
      const message = await restore(database, file).catch((error) => error.message);
      expect([name, message, await everyRow(database)]).toEqual([name, expect.stringContaining(words), before]);
    }
  });
}
