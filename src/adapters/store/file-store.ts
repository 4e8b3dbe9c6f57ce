import { appendFile, readFile } from 'node:fs/promises';
import { parseEvent, serializeEvent } from '../../core/events.js';
import type { Store } from '../../core/ports/store.js';

/** One event a line. */
export function fileStore(path: string): Store {
  return {
    async read() {
      const text = await readFile(path, { encoding: 'utf8', flag: 'a+' });
      return text.split('\n').filter(Boolean).map(parseEvent);
    },
    append: (event) => appendFile(path, `${serializeEvent(event)}\n`),
  };
}
