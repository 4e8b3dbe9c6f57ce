import { hasCode, PatchPilotError } from '../core/errors.js';
import type { Ending } from '../core/events.js';
import { failedHypotheses, isUntested, provedCandidate } from '../core/findings.js';
import type { Patch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import type { Limits } from '../core/task.js';
import { count, lastLines } from '../core/text.js';
import { isSuspicion, type SetupProblem, type Verdict, type Warning } from '../core/verdict.js';
import type { Baseline } from '../verify/baseline.js';

const SET_A_KEY =
  "set a provider's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY, where PatchPilot runs, so that a model can";
export const GIVE_A_HINT = 'A hint on where to look, or on what the rejected ideas missed.';

const USUAL_QUESTIONS = [
  'What exactly did you run or call, and with which input?',
  'What happened, and what did you expect?',
];

export function verified(state: RunState): Ending {
  if (state.publication?.kind === 'withheld') {
    return {
      outcome: 'verified',
      reason: 'A fix was proved, but the open pull request holds commits from a person, so it was left as it is.',
      remedy: 'Close that pull request to get a new one.',
    };
  }
  const fix = provedCandidate(state);
  const warnings = fix?.verdict.warnings ?? [];
  if (state.started.task.goal !== 'migrate') return proved(warnings);
  const bundled = fix?.source === 'bundled' ? ' The proposal and its evidence are bundled with the example.' : '';
  return proved(
    warnings,
    `The protected cases fail before the change and pass after it, and its quotations stand in their sources.${bundled}`,
  );
}

function proved(warnings: readonly Warning[], claim = 'A test fails before the fix and passes after it.'): Ending {
  const suspicions = warnings.filter(isSuspicion);
  const doubt = suspicions.length > 0 ? ` But look closely: ${suspicions.map(({ message }) => message).join(' ')}` : '';
  return { outcome: 'verified', reason: claim + doubt };
}

export function judged({ verdict, reasons, warnings }: Verdict): Ending {
  if (verdict === 'verified') return proved(warnings);
  return {
    outcome: verdict === 'rejected' ? 'unresolved' : 'setup_failed',
    reason: reasons.map(({ message }) => message).join(' '),
  };
}

export function setupFailed({ message, remedy, output }: SetupProblem, baseline: Baseline | null): Ending {
  return {
    outcome: 'setup_failed',
    reason: message,
    remedy,
    output: output ?? (baseline ? `$ ${baseline.command}\n${lastLines(baseline.run.output, 3000)}` : ''),
  };
}

export function checkAlreadyPasses({ started }: RunState): Ending {
  return {
    outcome: 'no_change',
    reason: `\`${started.task.givenCheck}\` already passes, so there is nothing to fix.`,
    remedy:
      'To have a test written instead, leave out `--test-command`; `test` in .github/patchpilot.yml says how tests are run.',
  };
}

export function unverified(patch: Patch, reason: string): Ending {
  return { outcome: 'unverified', reason, patch };
}

export function withoutModel(state: RunState): Ending {
  const untested = state.candidates.find(isUntested);
  if (untested) {
    return {
      ...unverified(
        untested.patch,
        'The quoted diff breaks no test, but it brings none, so nothing shows that it fixes the issue.',
      ),
      remedy: `Add a failing test to the diff, or ${SET_A_KEY} write one.`,
    };
  }
  const hypotheses = [...failedHypotheses(state), ...state.started.task.earlierHypotheses];
  const isRefuted = hypotheses.some(({ reasons }) => reasons.some(({ code }) => code !== 'no_failing_test'));
  const remedy = `Quote a diff that holds a failing test and a fix, or ${SET_A_KEY} write them.`;
  if (state.reproduction || isRefuted) {
    const quoted =
      hypotheses.length > 0
        ? `No quoted diff held up (${hypotheses.length} tried)`
        : 'A test fails, but no fix is quoted';
    const searched = state.search?.tried ? ', no small edit was found that mends it' : '';
    const reason = `${quoted}${searched}, and this run has no model to look for another.`;
    return {
      outcome: 'unresolved',
      reason,
      remedy: state.reproduction ? `Quote a diff with a fix, or ${SET_A_KEY} write one.` : remedy,
    };
  }
  const found = hypotheses.length > 0 ? 'The quoted tests pass without any fix' : 'The issue quotes no diff';
  return { outcome: 'not_reproduced', reason: `${found}, and this run has no model to write a failing test.`, remedy };
}

export function outOfAttempts({ attempts, setbacks }: RunState): Ending {
  const reason = [`No fix held up in ${count(attempts, 'attempt')}.`, ...new Set(setbacks)].join(' ');
  return { outcome: 'unresolved', reason, remedy: GIVE_A_HINT };
}

export function gaveUp({ reproduction }: RunState, reason: string, questions: string[]): Ending {
  if (reproduction)
    return { outcome: 'unresolved', reason, questions, ...(questions.length === 0 && { remedy: GIVE_A_HINT }) };
  return { outcome: 'not_reproduced', reason, questions: questions.length > 0 ? questions : USUAL_QUESTIONS };
}

export function outOfTime({ runTimeoutMs }: Limits): Ending {
  return {
    outcome: 'unresolved',
    reason: `The run used up its ${count(runTimeoutMs / 1000, 'second')}.`,
    remedy: 'Set a quicker `test` command in .github/patchpilot.yml, or raise PATCHPILOT_RUN_TIMEOUT.',
  };
}

export function failed(error: unknown): Ending {
  if (!(error instanceof PatchPilotError)) {
    return { outcome: 'error', reason: 'PatchPilot met an error of its own.', remedy: 'Its log has the details.' };
  }
  return {
    outcome: hasCode(error, 'image_unusable', 'service_failed') ? 'setup_failed' : 'error',
    reason: error.message,
    remedy: error.remedy,
  };
}
