import type { ConstructorOptions } from 'pg-boss';

/** What the embedded database and a server both offer. `bigint` and `numeric` values come back as numbers. */
export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<{ rows: Row[] }>;
  /** Several statements, with no parameters. */
  exec(text: string): Promise<unknown>;
}

export interface Database {
  kind: 'embedded' | 'server';
  sql: Sql & {
    /** `work` must use only the `Sql` that it is given: the embedded database has one connection. */
    transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  };
  /** How pg-boss reaches the same database. */
  queueConnection: ConstructorOptions;
  close(): Promise<void>;
}

/** By the ids of `bigint` and `numeric`, which each driver would read in its own way. */
export const NUMBER_PARSERS: Record<number, (text: string) => number> = { 20: Number, 1700: Number };

/** A transaction that runs beside no other of the same name, in any process. */
export function exclusively<T>(database: Database, name: string, work: (sql: Sql) => Promise<T>): Promise<T> {
  return database.sql.transaction(async (sql) => {
    if (database.kind === 'server') {
      // Without the limit, a process that froze here would hold up all the others.
      await sql.query(
        `SELECT set_config('idle_in_transaction_session_timeout', '15s', true), pg_advisory_xact_lock(hashtext($1))`,
        [`patchpilot ${name}`],
      );
    }
    return work(sql);
  });
}
