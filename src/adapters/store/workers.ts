import { isOrphan, ownerLabels, ownerMark } from '../sandboxes/owner.js';
import type { Database } from './database.js';

export interface WorkerRecord {
  id: string;
  /** Runs that it takes at once. */
  slots: number;
  timeoutSeconds: number;
}

/** Says that this worker is alive. */
export async function beat({ sql }: Database, { id, slots, timeoutSeconds }: WorkerRecord): Promise<void> {
  await sql.query(
    `INSERT INTO patchpilot.workers (id, owner, slots, alive_until) VALUES ($1, $2, $3, now() + $4::integer * interval '1 second')
     ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until, seen_at = now(), slots = $3, has_ended = false`,
    [id, JSON.stringify(ownerLabels()), slots, timeoutSeconds],
  );
}

export async function markEnded({ sql }: Database, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  await sql.query('UPDATE patchpilot.workers SET has_ended = true, slots = 0, alive_until = now() WHERE id = ANY($1)', [
    ids,
  ]);
}

/** Workers that are surely dead, so that their jobs need not wait for the timeout. */
export async function findDeadWorkers({ sql, kind }: Database, ownId: string): Promise<string[]> {
  const { rows } = await sql.query<{ id: string; owner: string; is_silent: boolean }>(
    `SELECT id, owner, seen_at < now() - interval '3 seconds' AS is_silent FROM patchpilot.workers
     WHERE id <> $1 AND alive_until > now()`,
    [ownId],
  );
  // The embedded database has one user. Elsewhere two machines may have one name, so a worker must be silent as well.
  return rows
    .filter((row) => kind === 'embedded' || (row.is_silent && isOrphan(JSON.parse(row.owner))))
    .map(({ id }) => id);
}

/** The marks of the processes that are dead or silent, and hold no job: nothing that they made so far is of use. */
export async function marksOfGoneWorkers({ sql }: Database): Promise<Set<string>> {
  const { rows } = await sql.query<{ owner: string }>(
    `SELECT owner FROM patchpilot.workers worker WHERE owner <> $1 GROUP BY owner
     HAVING bool_and(alive_until <= now()
       AND NOT EXISTS (SELECT FROM patchpilot.jobs WHERE lease IS NOT NULL AND jobs.worker = worker.id))`,
    [JSON.stringify(ownerLabels())],
  );
  return new Set(rows.map(({ owner }) => ownerMark(JSON.parse(owner))));
}

/** Until then, a machine that was down may come back and sweep up after them. */
export async function forgetOldWorkers({ sql }: Database): Promise<void> {
  await sql.query(`DELETE FROM patchpilot.workers WHERE alive_until < now() - interval '30 days'`);
}
