import type { Readable } from 'node:stream';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { damagedBackup, decodeBackup, type Entry, newerBackup } from './backup-format.js';
import { countMigrations, dataTables, type Table } from './catalog.js';
import type { Database, Sql } from './database.js';
import { migrate } from './migrations.js';
import { queueStatus, setPaused } from './queue-status.js';
import { exclusively } from './sql.js';

const BATCH_CHARACTERS = 2 ** 20;

/** Fills an empty database, wholly or not at all. Returns the time at which the backup was made. */
export async function restoreBackup(database: Database, bytes: Readable): Promise<string> {
  const entries = decodeBackup(bytes);
  try {
    const { value: header } = await entries.next();
    if (header?.kind !== 'header') throw damagedBackup('it does not begin like one');
    await exclusively(database, 'migrations', (sql) => fill(confinedTo(sql, database), header.migrations, entries));
    return header.createdAt;
  } catch (error) {
    throw explain(error);
  } finally {
    await entries.return(undefined);
  }
}

async function fill(database: Database, migrations: number, entries: AsyncIterable<Entry>): Promise<void> {
  const { sql } = database;
  const known = await countMigrations(sql);
  if (migrations > known) throw newerBackup();
  // An operator may well pause the queue first. That is no data, and it must last.
  const { paused } = await queueStatus(database);
  await setPaused(database, false);
  await claimIfEmpty(sql);
  if (migrations === known) await load(sql, entries);
  else await rebuildAround(database, migrations, () => load(sql, entries));
  if (paused) await setPaused(database, true);
}

async function claimIfEmpty(sql: Sql): Promise<void> {
  const tables = await dataTables(sql);
  async function refuseData() {
    for (const { name, path } of tables) {
      if ((await sql.query(`SELECT FROM ${path} LIMIT 1`)).rows.length === 0) continue;
      throw new PatchPilotError(
        'store_failed',
        `The database already holds data (in the table ${name}). Nothing was restored.`,
        'Restore into an empty one: a new database in DATABASE_URL, or a new PATCHPILOT_HOME.',
      );
    }
  }
  // The first look spares a database in use the lock. The second sees a webhook that came in between.
  await refuseData();
  await sql.exec(`LOCK TABLE ${tables.map(({ path }) => path).join(', ')} IN EXCLUSIVE MODE`);
  await refuseData();
}

/** Builds the schema anew and calls `work` when it has had that many migrations, so the later ones see the rows. */
async function rebuildAround(database: Database, migrations: number, work: () => Promise<void>): Promise<void> {
  await database.sql.exec('DROP SCHEMA patchpilot CASCADE');
  await migrate(database, migrations);
  await work();
  await migrate(database);
}

/** The database for code that shall be part of a transaction that is under way. */
function confinedTo(sql: Sql, database: Database): Database {
  return { ...database, sql: { ...sql, transaction: (work) => work(sql) } };
}

async function load(sql: Sql, entries: AsyncIterable<Entry>): Promise<void> {
  const tables = await dataTables(sql);
  let table: Table | undefined;
  let batch = '';
  async function flush() {
    if (!batch) return;
    if (!table) throw damagedBackup('it holds rows of no table that PatchPilot knows');
    await sql.query(
      `INSERT INTO ${table.path} (${table.columns}) OVERRIDING SYSTEM VALUE
       SELECT ${table.columns} FROM jsonb_populate_recordset(NULL::${table.path}, $1::text::jsonb)`,
      [`[${batch}]`],
    );
    batch = '';
  }

  for await (const entry of entries) {
    if (entry.kind !== 'row' || batch.length > BATCH_CHARACTERS) await flush();
    if (entry.kind === 'row') batch += batch ? `,${entry.json}` : entry.json;
    if (entry.kind === 'table') table = tables.find(({ name }) => name === entry.name);
    if (entry.kind === 'sequence') {
      await sql.query(`SELECT setval(format('patchpilot.%I', $1::text), $2::text::bigint)`, [entry.name, entry.value]);
    }
  }
  await flush();
}

function explain(error: unknown): unknown {
  // PostgreSQL's classes for a value that does not fit its type, and for a row that breaks a constraint.
  const isBadRow = /^2[23]/.test(String((error as { code?: unknown }).code));
  return isBadRow ? damagedBackup(messageOf(error), error) : error;
}
