import type { Stop } from '../agent/conversation.js';
import type { Ending } from '../core/events.js';
import type { Shortfall } from '../core/ports/budget.js';
import type { RunState } from '../core/run-state.js';
import { count } from '../core/text.js';
import { dollars } from '../core/usage.js';
import { GIVE_A_HINT, gaveUp } from './endings.js';

/** How a run ends whose model has handed nothing in. */
export function stopped(state: RunState, stop: Stop): Ending {
  const { steps, tokens, usd = 0 } = state.started.limits;
  switch (stop.by) {
    case 'idleness':
      // Nothing that the issue's author could say would help.
      if (stop.flaw) {
        return {
          outcome: 'unresolved',
          reason: `The model handed in nothing that could be used. ${stop.flaw}`,
          remedy: 'Try again, or choose another model with PATCHPILOT_MODEL.',
        };
      }
      return gaveUp(
        state,
        `The model stopped without handing anything in.${stop.words && ` It said: “${stop.words}”`}`,
        [],
      );
    case 'refusal':
      return {
        outcome: 'unresolved',
        reason: `The model refused to work on this.${stop.words && ` It said: “${stop.words}”`}`,
        remedy: 'Word the issue differently, or choose another model with PATCHPILOT_MODEL.',
      };
    case 'repetition':
      return {
        outcome: 'unresolved',
        reason: 'The model kept repeating the same calls, so it was stopped.',
        remedy: GIVE_A_HINT,
      };
    case 'tools':
      return {
        outcome: 'error',
        reason: 'The model cannot call tools, and this work needs them.',
        remedy: 'Set PATCHPILOT_MODEL to a model that can.',
      };
    case 'steps':
      return {
        outcome: 'unresolved',
        reason: `The model used its ${count(steps, 'step')} without writing a test that fails.`,
        remedy: 'A short example that shows the bug would help. The operator can raise PATCHPILOT_MAX_STEPS.',
      };
    case 'tokens':
      return {
        outcome: 'unresolved',
        reason: `Another model call would have passed the run's limit of ${count(tokens, 'token')}.`,
        remedy: `${GIVE_A_HINT} The operator can raise PATCHPILOT_MAX_TOKENS.`,
      };
    case 'usd':
      return {
        outcome: 'unresolved',
        reason: `Another model call could have passed the run's limit of ${dollars(usd)}.`,
        remedy: `${GIVE_A_HINT} The operator can raise PATCHPILOT_MAX_USD.`,
      };
    case 'budget':
      return overBudget(stop.shortfall);
  }
}

function overBudget({ period, unit, limit, setting, renewsAt }: Shortfall): Ending {
  const budget = period === 'day' ? "this repository's daily budget" : "the service's monthly budget";
  return {
    outcome: 'unresolved',
    reason: `Another model call could have passed ${budget} of ${unit === 'usd' ? dollars(limit) : count(limit, 'token')}.`,
    remedy: `Try again once it renews, on ${renewsAt.toISOString().slice(0, 10)} at 00:00 UTC. The operator can raise ${setting}.`,
  };
}
