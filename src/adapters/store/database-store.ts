import { parseEvent, serializeEvent } from '../../core/events.js';
import type { Store } from '../../core/ports/store.js';
import type { Database } from './database.js';

export function databaseStore({ sql }: Database, run: string): Store {
  return {
    async read() {
      const { rows } = await sql.query<{ event: string }>(
        'SELECT event FROM patchpilot.events WHERE run = $1 ORDER BY seq',
        [run],
      );
      return rows.map(({ event }) => parseEvent(event));
    },
    async append(event) {
      await sql.query('INSERT INTO patchpilot.events VALUES ($1, $2, $3)', [run, event.seq, serializeEvent(event)]);
    },
  };
}
