import type { RunState } from '../core/run-state.js';
import { isProtectedTest } from '../verify/migration.js';
import type { MigrationTerms } from '../verify/workbench.js';

/** A migration that the agent found has none: it is held to its frozen test, as any fix is. */
export function termsOf({ started: { task }, upgrade }: RunState): MigrationTerms | undefined {
  if (!task.migration) return undefined;
  const { subject, contract } = task.migration;
  return { subject, contract, upgrade, areTestsFixed: task.goal === 'migrate' && contract === null };
}

/** Whether the test command as a whole has to pass, whatever it reports. */
export function mustPassWhole({ started: { task }, upgrade }: RunState): boolean {
  return task.givenCheck !== null || (task.migration?.contract === null && !upgrade?.failedBefore.length);
}

/** The protected cases that fail on the base; `null` if all pass. Empty if the command fails with no test at fault. */
export function brokenCases(state: RunState): string[] | null {
  const [run, terms] = [state.prepared?.baseline?.run, termsOf(state)];
  if (!run || !terms || run.exitCode === 0) return null;
  const failed = (run.tests ?? []).filter(({ status }) => status === 'failed').map(({ id }) => id);
  const broken = failed.filter((id) => mustPassWhole(state) || isProtectedTest(id, terms));
  return broken.length > 0 || (failed.length === 0 && (mustPassWhole(state) || !terms.contract)) ? broken : null;
}
