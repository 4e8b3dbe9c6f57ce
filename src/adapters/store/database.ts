import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { lockFolder } from './lock.js';
import { TOTALS_MIGRATION } from './totals-schema.js';

/** Only ever add to this list: the database records how many entries it has had. */
const MIGRATIONS = [
  // Triggers and events are JSON in `text` columns, because `jsonb` cannot hold a NUL character.
  `CREATE TABLE patchpilot.jobs (
     id uuid PRIMARY KEY,
     position bigint GENERATED ALWAYS AS IDENTITY,
     delivery text NOT NULL UNIQUE,
     issue text NOT NULL,
     trigger text NOT NULL,
     tries integer NOT NULL DEFAULT 0,
     received_at timestamptz NOT NULL DEFAULT now(),
     accepted_at timestamptz,
     finished_at timestamptz
   );
   CREATE INDEX ON patchpilot.jobs (issue, position);
   CREATE TABLE patchpilot.events (
     run uuid NOT NULL,
     seq integer NOT NULL,
     event text NOT NULL,
     PRIMARY KEY (run, seq)
   );`,
  // Spending and pull requests outlive the jobs that they came from, since budgets and metrics count them.
  `CREATE TABLE patchpilot.spending (
     run uuid NOT NULL,
     call integer NOT NULL,
     repository bigint NOT NULL,
     at timestamptz NOT NULL DEFAULT now(),
     input_tokens bigint NOT NULL,
     output_tokens bigint NOT NULL,
     usd double precision,
     PRIMARY KEY (run, call)
   );
   CREATE INDEX ON patchpilot.spending (at);
   CREATE TABLE patchpilot.pull_requests (
     repository bigint NOT NULL,
     number integer NOT NULL,
     state text NOT NULL CHECK (state IN ('open', 'merged', 'closed')),
     PRIMARY KEY (repository, number)
   );`,
  TOTALS_MIGRATION,
];

/** What the embedded database and a server both offer. */
export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<{ rows: Row[] }>;
  /** Several statements, with no parameters. */
  exec(text: string): Promise<unknown>;
}

export interface Database {
  sql: PGlite;
  close(): Promise<void>;
}

/** Opens the embedded PostgreSQL in `home`, for this process alone. */
export async function openDatabase(home: string): Promise<Database> {
  const unlock = await lockFolder(home).catch(explain(home));
  let sql: PGlite | undefined;
  const close = async () => {
    await sql?.close();
    await unlock();
  };
  try {
    sql = await PGlite.create(join(home, 'database'));
    await migrate(sql);
    return { sql, close };
  } catch (error) {
    await close();
    return explain(home)(error);
  }
}

const explain =
  (home: string) =>
  (cause: unknown): never => {
    if (cause instanceof PatchPilotError) throw cause;
    const remedy = 'Set PATCHPILOT_HOME to a folder on a local disk that this user may write to.';
    throw new PatchPilotError('store_failed', `The database in ${home} did not open: ${messageOf(cause)}`, remedy, {
      cause,
    });
  };

async function migrate(sql: PGlite): Promise<void> {
  await sql.transaction(async (transaction) => {
    await transaction.exec(`CREATE SCHEMA IF NOT EXISTS patchpilot;
      CREATE TABLE IF NOT EXISTS patchpilot.migrations (version integer PRIMARY KEY);`);
    const applied = (await transaction.query('SELECT version FROM patchpilot.migrations')).rows.length;
    if (applied > MIGRATIONS.length) {
      throw new PatchPilotError(
        'store_failed',
        'The database was written by a newer PatchPilot.',
        'Upgrade PatchPilot.',
      );
    }
    for (const [index, statements] of MIGRATIONS.slice(applied).entries()) {
      await transaction.exec(statements);
      await transaction.query('INSERT INTO patchpilot.migrations VALUES ($1)', [applied + index + 1]);
    }
  });
}
