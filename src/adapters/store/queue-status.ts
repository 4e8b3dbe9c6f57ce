import type { Database } from './database.js';

export interface QueueStatus {
  paused: boolean;
  /** Unfinished jobs that no worker holds, those that wait for intake or for another try included. */
  waiting: number;
  /** Jobs that a worker holds in the lane of runs. */
  running: number;
  /** Jobs that were given up, for as long as their records are kept. */
  setAside: number;
  /** Since the arrival of the oldest waiting job; 0 if there is none. */
  oldestWaitingSeconds: number;
  /** Live processes that take runs. */
  workers: number;
}

/** While the queue is paused no run starts or resumes. Runs under way go on, and so does intake. */
export async function setPaused({ sql }: Database, isPaused: boolean): Promise<void> {
  await sql.query(
    isPaused ? 'INSERT INTO patchpilot.pause DEFAULT VALUES ON CONFLICT DO NOTHING' : 'DELETE FROM patchpilot.pause',
  );
}

export async function queueStatus({ sql }: Database): Promise<QueueStatus> {
  const { rows } = await sql.query<QueueStatus>(
    `SELECT EXISTS (SELECT FROM patchpilot.pause) AS paused,
            count(*) FILTER (WHERE lease IS NULL) AS waiting,
            count(*) FILTER (WHERE lease IS NOT NULL AND line IS NOT NULL) AS running,
            (SELECT count(*) FROM patchpilot.jobs WHERE set_aside_reason IS NOT NULL) AS "setAside",
            coalesce(floor(extract(epoch FROM now() - min(received_at) FILTER (WHERE lease IS NULL))), 0)
              AS "oldestWaitingSeconds",
            (SELECT count(*) FROM patchpilot.workers WHERE slots > 0 AND alive_until > now()) AS workers
     FROM patchpilot.jobs WHERE finished_at IS NULL`,
  );
  return rows[0] as QueueStatus;
}
