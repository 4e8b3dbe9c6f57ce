import { randomUUID } from 'node:crypto';
import { type RunEvent, serializeEvent } from '../../core/events.js';
import type { Trigger } from '../../core/trigger.js';
import type { Database } from './database.js';
import type { PullRequestState } from './pull-requests.js';

// Jobs as their operator sees them. Nothing here takes a lease: the workers learn of a change in their next round.

export interface JobRecord {
  id: string;
  trigger: string;
  receivedAt: Date;
  isHeld: boolean;
  isFinished: boolean;
  cancelReason: string | null;
  setAsideReason: string | null;
}

const JOB_RECORD = `id, trigger, received_at AS "receivedAt", lease IS NOT NULL AS "isHeld",
  finished_at IS NOT NULL AS "isFinished", cancel_reason AS "cancelReason", set_aside_reason AS "setAsideReason"`;

/** A later run in its line has built on this one, or is about to. */
const IS_OVERTAKEN = `EXISTS (
  SELECT FROM patchpilot.jobs later WHERE later.repository = job.repository AND later.line = job.line
    AND later.id <> job.id AND (later.accepted_at > job.accepted_at OR later.finished_at IS NULL))`;

export async function findJob({ sql }: Database, id: string) {
  const { rows } = await sql.query<JobRecord & { isOvertaken: boolean }>(
    `SELECT ${JOB_RECORD}, ${IS_OVERTAKEN} AS "isOvertaken" FROM patchpilot.jobs job WHERE id = $1`,
    [id],
  );
  return rows[0] ?? null;
}

export async function pullRequestState({ sql }: Database, repositoryId: number, number: number) {
  const { rows } = await sql.query<{ state: PullRequestState }>(
    'SELECT state FROM patchpilot.pull_requests WHERE repository = $1 AND number = $2',
    [repositoryId, number],
  );
  return rows[0]?.state ?? null;
}

/** The runs under way, and up to `most` finished jobs whose summary is still due, newest first. */
export async function unsummarizedJobs({ sql }: Database, most: number): Promise<JobRecord[]> {
  const { rows } = await sql.query<JobRecord>(
    `SELECT ${JOB_RECORD} FROM patchpilot.jobs WHERE finished_at IS NULL AND accepted_at IS NOT NULL
     UNION ALL
     (SELECT ${JOB_RECORD} FROM patchpilot.unsummarized due JOIN patchpilot.jobs job ON job.id = due.job
      WHERE finished_at IS NOT NULL ORDER BY due.position DESC LIMIT $1)`,
    [most],
  );
  return rows;
}

export async function markSummarized({ sql }: Database, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  await sql.query(
    `DELETE FROM patchpilot.unsummarized
     WHERE position IN (SELECT position FROM patchpilot.jobs WHERE id = ANY($1::uuid[]) AND finished_at IS NOT NULL)`,
    [ids],
  );
}

export async function cancelJob({ sql }: Database, id: string, reason: string): Promise<void> {
  await sql.query(
    `UPDATE patchpilot.jobs SET cancel_reason = $2, due_at = now()
     WHERE id = $1 AND finished_at IS NULL AND cancel_reason IS NULL AND set_aside_reason IS NULL`,
    [id, reason],
  );
}

/** A new job in the same place. It is asked for now, whatever moment its trigger approves. Returns its id. */
export async function repeatJob({ sql }: Database, id: string, trigger: Trigger): Promise<string> {
  const next = randomUUID();
  await sql.query(
    `INSERT INTO patchpilot.jobs (id, delivery, trigger, issue, repository, installation, number, asked_at)
     SELECT $2, $3, $4, issue, repository, installation, number, now() FROM patchpilot.jobs WHERE id = $1`,
    [id, next, `operator-${next}`, JSON.stringify(trigger)],
  );
  return next;
}

/** Puts a finished job back in the queue, with `resumed` as the next event of its log. Of two calls, one counts. */
export async function reopenJob({ sql }: Database, id: string, resumed: RunEvent): Promise<void> {
  await sql.query(
    `WITH reopened AS (
       UPDATE patchpilot.jobs job
       SET finished_at = NULL, due_at = now(), tries = 0, crashes = 0, failures = 0,
           cancelled_by = NULL, cancel_reason = NULL, set_aside_reason = NULL
       WHERE id = $1 AND finished_at IS NOT NULL AND NOT ${IS_OVERTAKEN} RETURNING id
     )
     INSERT INTO patchpilot.events (run, seq, event) SELECT id, $2, $3 FROM reopened`,
    [id, resumed.seq, serializeEvent(resumed)],
  );
}
