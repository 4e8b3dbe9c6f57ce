import type { Database } from './database.js';

/**
 * Deletes the jobs, events and summaries of up to `most` lines in which every job finished more than `days` ago, and returns how
 * many jobs that were. A line goes whole or not at all, since a run builds on those before it. A job that intake has
 * not yet placed could join any line of its repository, so it keeps them all for now.
 */
export async function deleteExpiredLines({ sql }: Database, days: number, most: number): Promise<number> {
  const { rows } = await sql.query(
    `WITH expired AS (
       SELECT repository, coalesce(line, number) AS line FROM patchpilot.jobs
       WHERE repository NOT IN (SELECT repository FROM patchpilot.jobs WHERE finished_at IS NULL AND line IS NULL)
       GROUP BY 1, 2
       HAVING max(coalesce(finished_at, 'infinity')) < now() - make_interval(days => $1)
       LIMIT $2
     ), jobs AS (
       DELETE FROM patchpilot.jobs job USING expired
       WHERE job.repository = expired.repository AND coalesce(job.line, job.number) = expired.line
       RETURNING job.id, job.position
     ), summaries AS (
       DELETE FROM patchpilot.runs WHERE id IN (SELECT id::text FROM jobs)
     ), unsummarized AS (
       DELETE FROM patchpilot.unsummarized WHERE position IN (SELECT position FROM jobs)
     ), events AS (
       DELETE FROM patchpilot.events WHERE run IN (SELECT id FROM jobs)
     )
     SELECT FROM jobs`,
    [days, most],
  );
  return rows.length;
}

/** Those of these runs that have no job. */
export async function runsWithoutJob({ sql }: Database, runs: readonly string[]): Promise<string[]> {
  const { rows } = await sql.query<{ run: string }>(
    'SELECT run FROM unnest($1::uuid[]) run WHERE NOT EXISTS (SELECT FROM patchpilot.jobs WHERE id = run)',
    [runs],
  );
  return rows.map(({ run }) => run);
}
