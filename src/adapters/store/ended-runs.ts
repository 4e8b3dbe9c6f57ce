import type { RunEvent } from '../../core/events.js';
import type { Database } from './database.js';

/** Counts the run that this whole log belongs to, if it has ended. Safe to repeat. */
export async function noteEndedRun({ sql }: Database, events: readonly RunEvent[]): Promise<void> {
  const [started] = events;
  const ended = events.findLast((event) => event.type === 'run_ended');
  if (started?.type !== 'run_started' || !ended) return;
  // Two workers' clocks may have written the two times.
  const durationMs = Math.max(0, Date.parse(ended.at) - Date.parse(started.at));
  await sql.query('INSERT INTO patchpilot.ended_runs VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
    started.run,
    ended.outcome,
    durationMs,
  ]);
}
