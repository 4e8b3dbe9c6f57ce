import type { Ending, Step } from '../core/events.js';
import type { RunState } from '../core/run-state.js';
import { BUILD_CHECK, type TestRun, testsIn } from '../core/test-run.js';
import { count } from '../core/text.js';
import { callsByModel, costUsd, dollars } from '../core/usage.js';

/** The words that comments, the terminal and the trace share. */

export const ACTIVITIES: Record<Step, string> = {
  understand: 'Reading the issue',
  prepare: 'Running the existing tests',
  explore: 'Looking over the repository',
  reproduce: 'Looking for a test that fails',
  research: "Reading the vendor's documentation",
  search: 'Trying small edits',
  plan: 'Choosing what to try',
  execute: 'Working on a fix',
  verify: 'Putting a candidate to the proof',
  submit: 'Handing over the fix',
};

const MIGRATION_ACTIVITIES: Partial<Record<Step, string>> = {
  understand: 'Reading the request',
  prepare: 'Running the protected cases',
  reproduce: 'Checking that they fail every time',
};

export const HEADLINES: Record<Ending['outcome'], string> = {
  verified: 'Fixed, with proof',
  reproduced: 'Reproduced, with a failing test',
  no_change: 'Nothing to fix',
  not_reproduced: 'Could not reproduce this',
  unverified: 'A suggestion, unverified',
  unresolved: 'No fix could be proved',
  setup_failed: 'The tests could not be run',
  cancelled: 'Cancelled',
  error: 'Stopped by an error',
};

export function activityOf({ step, attempts, started }: RunState): string {
  if (step === 'verify' && started.task.migration?.isAuditOnly) return 'Running the audit';
  const attempt = step === 'execute' ? ` (attempt ${attempts} of ${started.limits.attempts})` : '';
  const activities = started.task.goal === 'migrate' ? { ...ACTIVITIES, ...MIGRATION_ACTIVITIES } : ACTIVITIES;
  return activities[step ?? 'understand'] + attempt;
}

export function describeBaseline(run: TestRun): string {
  if (run.exitCode === null && run.tests) return 'does not finish in time';
  if (!run.tests) return run.exitCode === 0 ? 'passes' : 'fails';
  const tests = testsIn(run);
  if (run.tests.some(({ file, status }) => file === BUILD_CHECK && status === 'failed')) return 'does not build';
  if (tests.length === 0) return 'finds no tests';
  const failing = tests.filter(({ status }) => status === 'failed').length;
  return `runs ${count(tests.length, 'test')}; ${failing === 0 ? 'none fails' : `${count(failing, 'fails', 'fail')} already`}`;
}

export function describeUsage(state: RunState): string {
  const calls = [...callsByModel(state)].map(([model, number]) => `${count(number, 'call')} to ${model}`);
  if (calls.length === 0) return 'No model calls.';
  const usd = costUsd(state);
  const cost = usd === null ? 'price unknown' : dollars(usd);
  return `${calls.join(' and ')}, ${count(tokensOf(state), 'token')}, ${cost}.`;
}

export const tokensOf = ({ usage }: RunState) => usage.inputTokens + usage.outputTokens;

export function describeDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 10) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
