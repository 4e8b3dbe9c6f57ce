import { CASES_FILE, type CaseResult } from './cases.js';
import { provedCandidate } from './findings.js';
import type { RunState } from './run-state.js';
import type { TestRun } from './test-run.js';

/** The protected cases among the results of a run. */
export function caseResultsIn(run: TestRun | undefined): CaseResult[] {
  return (run?.tests ?? [])
    .filter(({ file }) => file === CASES_FILE)
    .map(({ name, status, failure }) => ({
      name,
      kind: 'protected',
      passed: status === 'passed',
      ...(failure && { failure: failure.message }),
    }));
}

/** What a migration's cases gave on the base, and with the fix or else the last candidate that ran. */
export function casesOf(state: RunState): Record<'before' | 'after', CaseResult[]> {
  const last = provedCandidate(state) ?? state.candidates.findLast(({ verdict }) => verdict?.cases);
  return {
    before: [...caseResultsIn(state.prepared?.baseline?.run), ...(state.audited?.cases ?? [])],
    after: last?.verdict?.cases ?? [],
  };
}
