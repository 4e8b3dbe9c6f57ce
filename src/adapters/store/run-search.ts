import { type DayTally, type RunFilter, type RunSummary, searchWords } from '../../core/run-summary.js';
import type { Database } from './database.js';

// Each of these reads about as many rows as it returns, however many runs there are.

const MAX_REPOSITORIES = 500;

const SUMMARY = `id, origin, goal, title, repository, issue_number AS "issueNumber", status,
  to_char(started_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "startedAt",
  duration_ms AS "durationMs", cost_usd AS "costUsd",
  CASE WHEN pull_number IS NOT NULL THEN json_build_object('number', pull_number, 'url', pull_url, 'state', pull_state) END
    AS "pullRequest"`;

/** Newest first. */
export async function searchRuns({ sql }: Database, filter: RunFilter): Promise<RunSummary[]> {
  const { status, repository, text = '', before, limit } = filter;
  const values: unknown[] = [];
  const value = (given: unknown) => `$${values.push(given)}`;
  const terms = searchWords(text).map((word) => `'${word}'`);
  if (text.trim() && terms.length === 0) return [];
  const conditions = [
    status && `status = ${value(status)}`,
    repository && `repository = ${value(repository)}`,
    terms.length > 0 && `words @@ ${value(terms.join(' & '))}::text::tsquery`,
    before && `(started_at, id) < (${value(before.startedAt)}::text::timestamptz, ${value(before.id)})`,
  ];
  const { rows } = await sql.query<RunSummary>(
    `SELECT ${SUMMARY} FROM (
       SELECT * FROM patchpilot.runs WHERE ${conditions.filter(Boolean).join(' AND ') || 'true'}
       ORDER BY started_at DESC, id DESC LIMIT ${value(limit)}
     ) page ORDER BY started_at DESC, id DESC`,
    values,
  );
  return rows;
}

export async function tallyDays({ sql }: Database, firstDay: string, repository = ''): Promise<DayTally[]> {
  const { rows } = await sql.query<{ tallies: DayTally[] | null }>(
    `SELECT json_agg(tally) AS tallies FROM (
       SELECT day, status, runs, merged, cost_usd AS "costUsd" FROM patchpilot.run_days
       WHERE repository = $1 AND day >= $2::text::date AND runs > 0
     ) tally`,
    [repository, firstDay],
  );
  return rows[0]?.tallies ?? [];
}

/** It steps through the index from one name to the next, where DISTINCT would read every row. */
export async function listRepositories({ sql }: Database): Promise<string[]> {
  const { rows } = await sql.query<{ name: string }>(
    `WITH RECURSIVE names (name) AS (
       SELECT min(repository) FROM patchpilot.runs
       UNION ALL
       SELECT (SELECT min(repository) FROM patchpilot.runs WHERE repository > name) FROM names WHERE name IS NOT NULL
     )
     SELECT name FROM names WHERE name IS NOT NULL LIMIT ${MAX_REPOSITORIES}`,
  );
  return rows.map(({ name }) => name);
}
