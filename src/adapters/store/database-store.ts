import { parseEvent } from '../../core/events.js';
import type { Store } from '../../core/ports/store.js';
import type { Database } from './database.js';

/** Anyone may read a run's log. Adding to it takes its job's lease: see `appendEvent`. */
export function databaseStore({ sql }: Database, run: string): Pick<Store, 'read'> {
  return {
    async read() {
      const { rows } = await sql.query<{ event: string }>(
        'SELECT event FROM patchpilot.events WHERE run = $1 ORDER BY seq',
        [run],
      );
      return rows.map(({ event }) => parseEvent(event));
    },
  };
}
