import type { RunEvent } from '../events.js';

/** The log of one run: its trace, its checkpoint, and the only source of all that is reported about it. */
export interface Store {
  read(): Promise<RunEvent[]>;
  /** The event is stored when this resolves. */
  append(event: RunEvent): Promise<void>;
}
