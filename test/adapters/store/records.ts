import { readFileSync } from 'node:fs';
import type { Database } from '../../../src/adapters/store/database.js';
import { insertJob, parseTrigger } from '../../../src/adapters/store/jobs.js';
import { migrate } from '../../../src/adapters/store/migrations.js';

export const storedFormat = (path: string) =>
  readFileSync(new URL(`../../../fixtures/formats/${path}`, import.meta.url));

const TRIGGER = parseTrigger(storedFormat('v1/trigger.json').toString());

export interface JobRecord {
  repository?: number;
  /** Where it was asked. */
  number?: number;
  line?: number | null;
  /** Without it, the job is unfinished. */
  finishedDaysAgo?: number;
}

/** Stores a job and one event of its run. Returns its id. */
export async function addJob(database: Database, delivery: string, record: JobRecord = {}): Promise<string> {
  const { repository = 1, number = 1, line = number, finishedDaysAgo = null } = record;
  await insertJob(database, delivery, {
    ...TRIGGER,
    repository: { ...TRIGGER.repository, id: repository },
    issue: { ...TRIGGER.issue, number },
  });
  const { rows } = await database.sql.query<{ run: string }>(
    `WITH job AS (UPDATE patchpilot.jobs SET line = $2, finished_at = now() - make_interval(days => $3)
                  WHERE delivery = $1 RETURNING id)
     INSERT INTO patchpilot.events SELECT id, 1, $1 FROM job RETURNING run`,
    [delivery, line, finishedDaysAgo],
  );
  return rows[0]?.run ?? '';
}

export async function emptyOut(database: Database): Promise<void> {
  await database.sql.exec('DROP SCHEMA patchpilot CASCADE');
  await migrate(database);
}

/** Every row of every table, as PostgreSQL prints it. */
export function everyRow({ sql }: Database): Promise<Record<string, string[]>> {
  return sql.transaction(async (inside) => {
    await inside.exec("SET LOCAL timezone = 'UTC'");
    const all: Record<string, string[]> = {};
    const tables = await inside.query<{ name: string }>(
      `SELECT quote_ident(tablename) AS name FROM pg_tables WHERE schemaname = 'patchpilot'`,
    );
    for (const { name } of tables.rows) {
      const { rows } = await inside.query<{ text: string }>(`SELECT one::text AS text FROM patchpilot.${name} one`);
      all[name] = rows.map(({ text }) => text).sort();
    }
    return all;
  });
}
