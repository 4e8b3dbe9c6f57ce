import { EVENT_VERSION, type NewEvent, parseEvent, type RunEvent, serializeEvent } from '../core/events.js';
import { redactData } from '../core/redact.js';
import { applyEvent, type RunState, replay } from '../core/run-state.js';
import type { RunSetup } from './run.js';

export interface Journal {
  readonly state: RunState;
  record(event: NewEvent): Promise<void>;
}

/** Opens the run's log, and starts it if it is empty. The state never runs ahead of what is stored. */
export async function openJournal(setup: RunSetup): Promise<Journal> {
  const { id, task, limits, model, sandboxes, store, redact, onEvent } = setup;
  const events = await store.read();
  let seq = events.length;

  async function append(event: NewEvent): Promise<RunEvent> {
    const numbered = {
      version: EVENT_VERSION,
      seq: seq + 1,
      at: new Date().toISOString(),
      ...redactData(event, redact),
    } as const;
    // Going through the stored form makes a live run and a resumed one see the same thing.
    const stored = parseEvent(serializeEvent(numbered));
    await store.append(stored);
    seq++;
    return stored;
  }

  if (events.length === 0) {
    events.push(
      await append({ type: 'run_started', run: id, task, limits, model: model?.name ?? null, sandbox: sandboxes.name }),
    );
  }
  let state = replay(events);
  let previous: Promise<unknown> = Promise.resolve();
  return {
    get state() {
      return state;
    },
    record(event) {
      // Tool calls that run together must not give their events the same number.
      const recording = previous.then(async () => {
        const stored = await append(event);
        state = applyEvent(state, stored);
        await onEvent(stored, state);
      });
      previous = recording.catch(() => {});
      return recording;
    },
  };
}
