import { parseEvent, type RunEvent } from '../../core/events.js';
import type { Store } from '../../core/ports/store.js';
import type { Database } from './database.js';

/** Anyone may read a run's log. Adding to it takes its job's lease: see `appendEvent`. */
export function databaseStore(database: Database, run: string): Pick<Store, 'read'> {
  return { read: () => eventsAfter(database, run, 0) };
}

export async function eventsAfter({ sql }: Database, run: string, seq: number): Promise<RunEvent[]> {
  const { rows } = await sql.query<{ event: string }>(
    'SELECT event FROM patchpilot.events WHERE run = $1 AND seq > $2 ORDER BY seq',
    [run, seq],
  );
  return rows.map(({ event }) => parseEvent(event));
}
