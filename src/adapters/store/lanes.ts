import type { Database, Sql } from './database.js';
import { exclusively } from './sql.js';

/** The quick lane does whatever needs no room among the runs: intake, and closing jobs that will not go on. */
export const LANES = ['quick', 'runs'] as const;
export type Lane = (typeof LANES)[number];

/** A worker that asks for a job. */
export interface Taker {
  id: string;
  totalConcurrency: number;
  installationConcurrency: number;
}

/** A job's record, as it stands once it is taken. */
export interface TakenJob {
  id: string;
  trigger: string;
  tries: number;
  line: number | null;
  crashes: number;
  failures: number;
  cancelReason: string | null;
  setAsideReason: string | null;
  hasLog: boolean;
}

const TAKEN_JOB = `id, trigger, tries, line, crashes, failures, cancel_reason AS "cancelReason",
  set_aside_reason AS "setAsideReason", EXISTS (SELECT FROM patchpilot.events WHERE run = job.id) AS "hasLog"`;

// GitHub's times are in whole seconds, so `position`, the order of arrival, breaks ties. These queries sort where they
// could join: a burst of webhooks outruns the planner's statistics, and a join then takes quadratic time.

/** One issue's jobs are received in turn, except that one which waits for another try keeps no `stop` waiting. */
const NEXT_QUICK = `
  WITH unreceived AS (
    SELECT DISTINCT ON (repository, number) id, position, lease, count(lease) OVER (PARTITION BY repository) AS crowd
    FROM patchpilot.jobs WHERE finished_at IS NULL AND line IS NULL AND (lease IS NOT NULL OR due_at <= now())
    ORDER BY repository, number, lease IS NULL, asked_at, position
  )
  SELECT id, crowd, position FROM unreceived WHERE lease IS NULL
  UNION ALL
  SELECT id, 0, position FROM patchpilot.jobs
  WHERE finished_at IS NULL AND lease IS NULL AND due_at <= now() AND coalesce(cancel_reason, set_aside_reason) IS NOT NULL
  -- A flood on one repository shares the lane with the others.
  ORDER BY crowd, position LIMIT 1`;

/** Takes the worker's id, the limit over all workers, and the limit for an installation. */
const NEXT_RUN = `
  WITH running AS MATERIALIZED (
    SELECT installation, repository, worker, crashes FROM patchpilot.jobs WHERE lease IS NOT NULL AND line IS NOT NULL
  ), heads AS (
    -- A job that is still to be received keeps its place, on its issue and in that issue's line.
    SELECT DISTINCT ON (repository, coalesce(line, number))
      id, installation, repository, asked_at, position, due_at, lease, crashes, accepted_at,
      coalesce(cancel_reason, set_aside_reason) AS end_reason,
      bool_or(line IS NULL) OVER (PARTITION BY repository, number ORDER BY asked_at, position)
        -- A later one may be about to cancel it.
        OR bool_or(line IS NULL AND due_at <= now()) OVER (PARTITION BY repository, number) AS awaits_intake
    FROM patchpilot.jobs WHERE finished_at IS NULL
    ORDER BY repository, coalesce(line, number), lease IS NULL OR line IS NULL, accepted_at IS NULL, asked_at, position
  ), ready AS (
    SELECT DISTINCT ON (repository) * FROM heads
    WHERE lease IS NULL AND due_at <= now() AND end_reason IS NULL AND (accepted_at IS NOT NULL OR NOT awaits_intake)
      -- Jobs that went down together are kept apart, so that only the one to blame goes down again.
      AND NOT (crashes > 1 AND EXISTS (SELECT FROM running WHERE worker = $1 AND crashes > 1))
    ORDER BY repository, accepted_at IS NULL, asked_at, position
  )
  SELECT id FROM ready job
  WHERE NOT EXISTS (SELECT FROM patchpilot.pause)
    AND (SELECT count(*) FROM running) < $2
    AND (SELECT count(*) FROM running WHERE installation = job.installation) < $3
    -- The runs of a worker that has gone silent will need room soon, so new runs leave it free.
    AND (accepted_at IS NOT NULL OR (SELECT count(*) FROM running) < (
      SELECT sum(other.slots) FROM patchpilot.workers other, patchpilot.workers taker
      WHERE taker.id = $1
        AND (other.id = $1 OR other.seen_at > greatest(taker.started_at, now() - interval '10 seconds'))))
  -- What has begun goes on first. Then whoever has least running, and among those whoever was served longest ago.
  ORDER BY accepted_at IS NULL,
    (SELECT count(*) FROM running WHERE installation = job.installation),
    (SELECT max(started_at) FROM patchpilot.jobs WHERE installation = job.installation) NULLS FIRST,
    (SELECT count(*) FROM running WHERE repository = job.repository),
    (SELECT max(started_at) FROM patchpilot.jobs WHERE repository = job.repository) NULLS FIRST,
    asked_at, position
  LIMIT 1`;

/** The id of the job that this worker would be given. */
export async function nextJob(sql: Sql, lane: Lane, taker: Taker): Promise<string | null> {
  const { rows } = await (lane === 'quick'
    ? sql.query<{ id: string }>(NEXT_QUICK)
    : sql.query<{ id: string }>(NEXT_RUN, [taker.id, taker.totalConcurrency, taker.installationConcurrency]));
  return rows[0]?.id ?? null;
}

/** Gives the lane's next job to the holder of `lease`. Asked again, it gives the same one. */
export function takeJob(database: Database, lane: Lane, taker: Taker, lease: string): Promise<TakenJob | null> {
  return exclusively(database, `lane ${lane}`, async (sql) => {
    const held = await sql.query<TakenJob>(`SELECT ${TAKEN_JOB} FROM patchpilot.jobs job WHERE lease = $1`, [lease]);
    if (held.rows[0]) return held.rows[0];
    const id = await nextJob(sql, lane, taker);
    if (!id) return null;
    // A job that is cancelled at this moment may be wanted by both lanes.
    const { rows } = await sql.query<TakenJob>(
      `UPDATE patchpilot.jobs job
       SET lease = $2, worker = $3, tries = tries + 1, started_at = CASE WHEN $4 THEN now() ELSE started_at END
       WHERE id = $1 AND lease IS NULL AND finished_at IS NULL RETURNING ${TAKEN_JOB}`,
      [id, lease, taker.id, lane === 'runs'],
    );
    return rows[0] ?? null;
  });
}
