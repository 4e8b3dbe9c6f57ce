import type { Writable } from 'node:stream';
import { PatchPilotError } from '../../core/errors.js';
import { type Entry, encodeBackup } from './backup-format.js';
import { countMigrations, dataTables } from './catalog.js';
import type { Database, Sql } from './database.js';

/** Few, since one event can hold megabytes of screenshots. */
const ROWS_AT_ONCE = 100;

/** Writes the database as it is at one moment. The embedded database does nothing else until this has ended. */
export function writeBackup(database: Database, destination: Writable): Promise<void> {
  return database.sql.transaction(async (sql) => {
    await sql.exec('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL extra_float_digits = 3');
    await encodeBackup(entriesOf(sql), destination);
  });
}

async function* entriesOf(sql: Sql): AsyncGenerator<Entry> {
  const migrations = await countMigrations(sql);
  if (migrations === 0) {
    throw new PatchPilotError(
      'store_failed',
      'PatchPilot has never used this database, so there is nothing to back up.',
      'Give this command the same DATABASE_URL and PATCHPILOT_HOME as the server.',
    );
  }
  yield { kind: 'header', migrations, createdAt: new Date().toISOString() };
  for (const { name, path, columns } of await dataTables(sql)) {
    yield { kind: 'table', name };
    yield* rowsOf(sql, `SELECT ${columns} FROM ${path}`);
  }
  const { rows: sequences } = await sql.query<{ name: string; value: string }>(
    `SELECT sequencename::text AS name, last_value::text AS value FROM pg_sequences
     WHERE schemaname = 'patchpilot' AND last_value IS NOT NULL`,
  );
  for (const sequence of sequences) yield { kind: 'sequence', ...sequence };
}

async function* rowsOf(sql: Sql, select: string): AsyncGenerator<Entry> {
  await sql.exec(`DECLARE backup NO SCROLL CURSOR FOR SELECT to_jsonb(one.*)::text AS json FROM (${select}) one`);
  for (;;) {
    const { rows } = await sql.query<{ json: string }>(`FETCH ${ROWS_AT_ONCE} FROM backup`);
    if (rows.length === 0) break;
    for (const { json } of rows) yield { kind: 'row', json };
  }
  await sql.exec('CLOSE backup');
}
