import { PatchPilotError } from '../../core/errors.js';
import { type RunEvent, serializeEvent } from '../../core/events.js';
import type { Database } from './database.js';
import { LANES, type TakenJob } from './lanes.js';

// Whatever a worker writes about a job names its lease, and is safe to repeat. `false` and `null` mean that the lease
// has ended, and that nothing was written.

/** A run that resumes writes these again, so they show no progress. */
const REPEATED_EVENTS: readonly RunEvent['type'][] = ['step_started', 'command_ran'];

const askedBefore = (one: string, other: string) =>
  `(${one}.asked_at, ${one}.position) < (${other}.asked_at, ${other}.position)`;

/** What becomes of a job when its worker lets go of it. */
export type Release =
  | { kind: 'finished' }
  | { kind: 'received'; line: number }
  | { kind: 'handed-back'; waitMs: number }
  | { kind: 'failed'; waitMs: number }
  | { kind: 'set-aside'; reason: string; isToBeReported: boolean };

async function update({ sql }: Database, lease: string, changes: string, ...values: unknown[]): Promise<boolean> {
  const { rows } = await sql.query(`UPDATE patchpilot.jobs job SET ${changes} WHERE lease = $1 RETURNING id`, [
    lease,
    ...values,
  ]);
  return rows.length > 0;
}

export function acceptJob(database: Database, lease: string): Promise<boolean> {
  return update(database, lease, 'accepted_at = coalesce(accepted_at, now())');
}

export async function appendEvent({ sql }: Database, lease: string, event: RunEvent): Promise<boolean> {
  // The update locks the job's row, so the lease cannot end between the check and the write.
  const { rows } = await sql.query<{ is_stored: boolean }>(
    `WITH held AS (
       UPDATE patchpilot.jobs
       SET crashes = CASE WHEN $4 THEN crashes ELSE 0 END, failures = CASE WHEN $4 THEN failures ELSE 0 END
       WHERE lease = $1 RETURNING id
     ), stored AS (
       INSERT INTO patchpilot.events AS known (run, seq, event) SELECT id, $2, $3 FROM held
       ON CONFLICT (run, seq) DO UPDATE SET seq = known.seq WHERE known.event = excluded.event RETURNING seq
     )
     SELECT EXISTS (SELECT FROM stored) AS is_stored FROM held`,
    [lease, event.seq, serializeEvent(event), REPEATED_EVENTS.includes(event.type)],
  );
  if (rows[0]?.is_stored !== false) return rows.length > 0;
  throw new PatchPilotError('store_failed', `The run's log holds another event ${event.seq}.`, 'Run again.');
}

/** Returns how many jobs the holder's job has cancelled in all. Its wish is kept, for jobs that turn up later. */
export async function cancelEarlier(
  { sql }: Database,
  lease: string,
  numbers: readonly number[],
  reason: string,
): Promise<number | null> {
  const { rows } = await sql.query<{ count: number }>(
    `WITH stop AS (
       UPDATE patchpilot.jobs SET cancels = ARRAY(SELECT DISTINCT unnest(cancels || $2::integer[])), cancels_because = $3
       WHERE lease = $1 RETURNING id, repository, asked_at, position
     ), cancelled AS (
       UPDATE patchpilot.jobs job SET cancelled_by = stop.id, cancel_reason = $3, due_at = now() FROM stop
       WHERE job.repository = stop.repository AND (job.number = ANY($2) OR job.line = ANY($2))
         AND ${askedBefore('job', 'stop')}
         AND job.finished_at IS NULL AND job.cancel_reason IS NULL AND job.set_aside_reason IS NULL
       RETURNING job.id
     )
     SELECT (SELECT count(*) FROM cancelled) +
            (SELECT count(*) FROM patchpilot.jobs WHERE repository = stop.repository AND cancelled_by = stop.id) AS count
     FROM stop`,
    [lease, numbers, reason],
  );
  return rows[0]?.count ?? null;
}

const AFRESH = 'tries = 0, crashes = 0, failures = 0';
/** A job that was cancelled while it was held does not wait. */
const AFTER_WAIT = `due_at = now() + CASE WHEN cancel_reason IS NOT DISTINCT FROM $3 THEN $2::float8 ELSE 0 END * interval '1 ms'`;
/** Webhooks overtake each other, and a job's line is not known before intake. */
const CANCELLED_AHEAD = `(cancelled_by, cancel_reason) = (
  SELECT coalesce(job.cancelled_by, (array_agg(stop.id))[1]), coalesce(job.cancel_reason, (array_agg(stop.cancels_because))[1])
  FROM patchpilot.jobs stop
  WHERE stop.repository = job.repository AND stop.cancels IS NOT NULL AND stop.cancels && ARRAY[job.number, $2::integer]
    AND ${askedBefore('job', 'stop')})`;

export function releaseJob(database: Database, lease: string, taken: TakenJob, release: Release): Promise<boolean> {
  const letGo = (changes: string, ...values: unknown[]) =>
    update(database, lease, `lease = NULL, worker = NULL, ${changes}`, ...values);
  switch (release.kind) {
    case 'finished':
      return letGo('finished_at = now()');
    case 'received':
      return letGo(`line = $2, ${AFRESH}, ${CANCELLED_AHEAD}`, release.line);
    case 'handed-back':
      return letGo(`tries = tries - 1, ${AFTER_WAIT}`, release.waitMs, taken.cancelReason);
    case 'failed':
      return letGo(`failures = failures + 1, ${AFTER_WAIT}`, release.waitMs, taken.cancelReason);
    case 'set-aside':
      return letGo(
        `set_aside_reason = coalesce(set_aside_reason, $2), ${release.isToBeReported ? AFRESH : 'finished_at = now()'}`,
        release.reason,
      );
  }
}

/** Those of these leases that still hold, each with the reason if its job is cancelled. */
export async function standingLeases({ sql }: Database, leases: string[]): Promise<Map<string, string | null>> {
  const { rows } = await sql.query<{ lease: string; cancel_reason: string | null }>(
    'SELECT lease, cancel_reason FROM patchpilot.jobs WHERE lease = ANY($1)',
    [leases],
  );
  return new Map(rows.map((row) => [row.lease, row.cancel_reason]));
}

/** Ends the leases whose entry in pg-boss has lapsed or whose worker is dead. Returns the ids of their jobs. */
export async function reclaimJobs({ sql }: Database): Promise<string[]> {
  const { rows } = await sql.query<{ id: string }>(
    `UPDATE patchpilot.jobs SET lease = NULL, worker = NULL, crashes = crashes + 1
     WHERE lease IN (
       SELECT lease FROM patchpilot.jobs job
       WHERE lease IS NOT NULL AND (
         NOT EXISTS (SELECT FROM pgboss.job turn WHERE name = ANY($1) AND id = job.lease AND state = 'active')
         OR EXISTS (SELECT FROM patchpilot.workers WHERE id = job.worker AND has_ended)))
     RETURNING id`,
    [LANES],
  );
  return rows.map(({ id }) => id);
}
