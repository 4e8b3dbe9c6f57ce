import { createReadStream } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { parseEvent, type RunEvent, serializeEvent } from '../../core/events.js';
import type { Store } from '../../core/ports/store.js';

/** One event a line. */
export function fileStore(path: string): Store {
  return {
    async read() {
      const text = await readFile(path, { encoding: 'utf8', flag: 'a+' });
      return parseLines(text);
    },
    append: (event) => appendFile(path, `${serializeEvent(event)}\n`),
  };
}

/** The whole lines from that byte on, of a log that another process may be writing, and the byte after them. */
export async function eventsFrom(path: string, start: number): Promise<{ events: RunEvent[]; position: number }> {
  const bytes = await buffer(createReadStream(path, { start }));
  const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
  return { events: parseLines(whole.toString()), position: start + whole.length };
}

export function parseLines(text: string): RunEvent[] {
  return text
    .split('\n')
    .filter((line) => line.trim())
    .map(parseEvent);
}
