import { randomUUID } from 'node:crypto';
import { type Trigger, triggerSchema } from '../../core/trigger.js';
import type { Database } from './database.js';

export const JOB_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export interface Job {
  /** Also the id of its run. */
  id: string;
  trigger: Trigger;
  /** How often its lane has taken it up, this time included. Times that it was handed back or put off do not count. */
  tries: number;
}

/** What came before a job, in its line. */
export interface JobHistory {
  /** The latest earlier job that became a run. */
  parentRun: string | null;
  /** An earlier run, which was not cancelled, was waiting or under way when this job arrived. */
  arrivedDuringRun: boolean;
  /** The jobs that were accepted in the last day, oldest first. */
  acceptedToday: string[];
  /** The triggers of the earlier accepted jobs, oldest first. */
  earlier: Trigger[];
}

export const parseTrigger = (text: string) => triggerSchema.parse(JSON.parse(text));

/** `false` if this delivery is stored already. A repository is known by its id, which survives a rename. */
export async function insertJob({ sql }: Database, delivery: string, trigger: Trigger): Promise<boolean> {
  const { repository, issue, at } = trigger;
  const { rows } = await sql.query(
    `INSERT INTO patchpilot.jobs (id, delivery, trigger, issue, repository, installation, number, asked_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (delivery) DO NOTHING RETURNING id`,
    [
      randomUUID(),
      delivery,
      JSON.stringify(trigger),
      `${repository.id}#${issue.number}`,
      repository.id,
      repository.installationId,
      issue.number,
      new Date(Date.parse(at) || Date.now()),
    ],
  );
  return rows.length > 0;
}

interface EarlierJob {
  id: string;
  trigger: string;
  has_run: boolean;
  overlaps: boolean;
  is_recent: boolean;
}

/** Earlier means accepted earlier: a webhook that came late still builds on the runs that have happened. */
export async function historyOf({ sql }: Database, id: string): Promise<JobHistory> {
  const { rows } = await sql.query<EarlierJob>(
    `SELECT other.id, other.trigger,
            EXISTS (SELECT FROM patchpilot.events WHERE run = other.id) AS has_run,
            other.finished_at > job.received_at AND other.cancel_reason IS NULL AS overlaps,
            other.accepted_at > now() - interval '1 day' AS is_recent
     FROM patchpilot.jobs job JOIN patchpilot.jobs other USING (repository, line)
     WHERE job.id = $1 AND other.accepted_at < coalesce(job.accepted_at, 'infinity')
     ORDER BY other.accepted_at`,
    [id],
  );
  const seeksFix = (row: EarlierJob) => ['label', 'retry'].includes(parseTrigger(row.trigger).kind);
  return {
    parentRun: rows.findLast((row) => row.has_run)?.id ?? null,
    arrivedDuringRun: rows.some((row) => row.has_run && row.overlaps && seeksFix(row)),
    acceptedToday: rows.filter((row) => row.is_recent).map((row) => row.id),
    earlier: rows.map((row) => parseTrigger(row.trigger)),
  };
}

export async function countUnfinishedJobs({ sql }: Database): Promise<number> {
  const { rows } = await sql.query<{ count: number }>('SELECT count(*) FROM patchpilot.jobs WHERE finished_at IS NULL');
  return rows[0]?.count ?? 0;
}
