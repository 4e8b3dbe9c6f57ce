import type { RunEvent } from '../../core/events.js';
import { applyEvent, replay } from '../../core/run-state.js';
import type { RunLog } from '../../core/run-summary.js';

const MAX_KEPT = 48;

/** Reads on from a position, which is 0 at first, and says where to go on next time. */
type LogReader = (position: number) => Promise<{ events: RunEvent[]; position: number }>;

interface Kept extends RunLog {
  position: number;
}

const NOTHING: Kept = { events: [], state: null, position: 0 };

async function readOn(read: LogReader, known: Kept): Promise<Kept> {
  const { events, position } = await read(known.position);
  if (events.length === 0) return known;
  const state = known.state ? events.reduce(applyEvent, known.state) : replay(events);
  return { events: [...known.events, ...events], state, position };
}

/** The logs that were looked at last. A log only grows, so a page that follows one costs only what is new. */
export class Logs {
  readonly #kept = new Map<string, Promise<Kept>>();

  read(key: string, read: LogReader): Promise<RunLog> {
    const before = this.#kept.get(key)?.catch(() => NOTHING) ?? Promise.resolve(NOTHING);
    const now = before.then((known) => readOn(read, known));
    this.#kept.delete(key);
    this.#kept.set(key, now);
    const [stalest = key] = this.#kept.keys();
    if (this.#kept.size > MAX_KEPT) this.#kept.delete(stalest);
    return now;
  }
}
