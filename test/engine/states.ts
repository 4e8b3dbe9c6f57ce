import { EVENT_VERSION, type NewEvent } from '../../src/core/events.js';
import type { Patch } from '../../src/core/patch.js';
import { type RunState, replay } from '../../src/core/run-state.js';
import type { Limits } from '../../src/core/task.js';
import { LIMITS, taskOf } from '../support/engine.js';

export interface Start {
  model?: string | null;
  givenCheck?: string;
  limits?: Partial<Limits>;
}

/** The state of a run, of two attempts at most, in which these things have happened. */
export function stateAfter(
  events: readonly NewEvent[],
  { model = 'scripted/model', limits: given, ...task }: Start = {},
): RunState {
  const limits = { ...LIMITS, attempts: 2, ...given };
  const started: NewEvent = { type: 'run_started', run: 'run-1', task: taskOf(task), limits, model, sandbox: 'local' };
  return replay(
    [started, ...events].map((event, index) => ({ ...event, version: EVENT_VERSION, seq: index + 1, at: '' })),
  );
}

export const reproduced = (test: Patch = []): NewEvent => ({
  type: 'reproduced',
  test,
  failing: ['t'],
  output: '',
  draft: [],
});
