import { randomUUID } from 'node:crypto';
import { type Trigger, triggerSchema } from '../../core/trigger.js';
import type { Database, Sql } from './database.js';

export interface Job {
  /** Also the id of its run. */
  id: string;
  trigger: Trigger;
  /** How often a worker has taken it up, this time included. */
  tries: number;
}

/** What came before a job, on its issue. */
export interface JobHistory {
  /** The latest earlier job that became a run. */
  parentRun: string | null;
  /** An earlier run was waiting or under way when this job arrived. */
  arrivedDuringRun: boolean;
  /** The jobs that were accepted in the last day, oldest first. */
  acceptedToday: string[];
  /** The triggers of the earlier accepted jobs, oldest first. */
  earlier: Trigger[];
}

/** By the repository's id, which survives a rename. */
export const issueKey = ({ repository, issue }: Trigger) => `${repository.id}#${issue.number}`;

/** The new job's id; `null` if this delivery is stored already. */
export async function insertJob(transaction: Sql, delivery: string, trigger: Trigger): Promise<string | null> {
  const { rows } = await transaction.query<{ id: string }>(
    `INSERT INTO patchpilot.jobs (id, delivery, issue, trigger, repository, installation, number, asked_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
     ON CONFLICT (delivery) DO NOTHING RETURNING id`,
    [
      randomUUID(),
      delivery,
      issueKey(trigger),
      JSON.stringify(trigger),
      trigger.repository.id,
      trigger.repository.installationId,
      trigger.issue.number,
      trigger.at,
    ],
  );
  return rows[0]?.id ?? null;
}

/** Takes the oldest unfinished job of this job's issue that is not younger than it. */
export async function takeJobUpTo({ sql }: Database, id: string): Promise<Job | null> {
  const { rows } = await sql.query<{ id: string; trigger: string; tries: number }>(
    `UPDATE patchpilot.jobs SET tries = tries + 1
     WHERE id = (SELECT other.id FROM patchpilot.jobs job JOIN patchpilot.jobs other USING (issue)
                 WHERE job.id = $1 AND other.position <= job.position AND other.finished_at IS NULL
                 ORDER BY other.position LIMIT 1)
     RETURNING id, trigger, tries`,
    [id],
  );
  const [row] = rows;
  return row ? { ...row, trigger: triggerSchema.parse(JSON.parse(row.trigger)) } : null;
}

export async function markJob({ sql }: Database, id: string, as: 'accepted' | 'finished'): Promise<void> {
  await sql.query(`UPDATE patchpilot.jobs SET ${as}_at = now() WHERE id = $1`, [id]);
}

export async function historyOf({ sql }: Database, id: string): Promise<JobHistory> {
  const { rows } = await sql.query<{
    id: string;
    trigger: string;
    has_run: boolean;
    overlaps: boolean;
    is_recent: boolean;
  }>(
    `SELECT other.id, other.trigger,
            EXISTS (SELECT FROM patchpilot.events WHERE run = other.id) AS has_run,
            other.finished_at > job.received_at AS overlaps,
            other.accepted_at > now() - interval '1 day' AS is_recent
     FROM patchpilot.jobs job JOIN patchpilot.jobs other USING (issue)
     WHERE job.id = $1 AND other.position < job.position AND other.accepted_at IS NOT NULL
     ORDER BY other.position`,
    [id],
  );
  return {
    parentRun: rows.findLast((row) => row.has_run)?.id ?? null,
    arrivedDuringRun: rows.some((row) => row.has_run && row.overlaps),
    acceptedToday: rows.filter((row) => row.is_recent).map((row) => row.id),
    earlier: rows.map((row) => triggerSchema.parse(JSON.parse(row.trigger))),
  };
}

export async function countUnfinishedJobs({ sql }: Database): Promise<number> {
  return (await sql.query('SELECT FROM patchpilot.jobs WHERE finished_at IS NULL')).rows.length;
}
