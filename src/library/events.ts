import type { RunEvent as LoggedEvent } from '../core/events.js';
import type { RunState } from '../core/run-state.js';
import { activityOf } from '../report/progress.js';
import type { RunEvent } from './api.js';

/** The log's own events change with the engine. These few are what a program may rely on. */
export function publicEvents(event: LoggedEvent, state: RunState): RunEvent[] {
  switch (event.type) {
    case 'run_started':
      return event.task.base.notes.map((message) => ({ type: 'notice', message }));
    case 'step_started':
      return [{ type: 'step', step: event.step, description: activityOf(state) }];
    case 'command_ran':
      return [{ type: 'command', command: event.command, exitCode: event.exitCode, durationMs: event.durationMs }];
    case 'candidate_judged': {
      const reasons = event.verdict.reasons.map(({ code, message }) => ({ code, message }));
      return [{ type: 'verdict', candidate: event.number, verdict: event.verdict.verdict, reasons }];
    }
    default:
      return [];
  }
}
