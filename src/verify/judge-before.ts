import { listSome } from '../core/text.js';
import type { Reason } from '../core/verdict.js';
import type { Evidence } from './evidence.js';
import type { TestRef } from './phase.js';

export interface BeforeJudgement {
  /** Tests that the test side makes fail every time. The fix must make all of them pass. */
  targets: TestRef[];
  /** Tests that fail with or without the test side. Mending one is proof too, but none has to be mended. */
  alreadyFailing: TestRef[];
  reasons: Reason[];
}

export const idsOf = (tests: readonly TestRef[]) => tests.map(({ id }) => id);
export const nameSome = (tests: readonly TestRef[]) =>
  listSome(tests.map(({ id }) => `\`${id.replaceAll('`', "'")}\``));

/** Does the base, with the test side alone, fail as a reproduction should? */
export function judgeBefore(evidence: Evidence): BeforeJudgement {
  const { baseline, before, tests, isTouched } = evidence;
  const failing = tests.filter((test) => before.fateOf(test) === 'failed');
  const isOld = (test: TestRef) => baseline.fateOf(test) === 'failed' && (baseline.reports(test) || !isTouched(test));
  const targets = narrowToTheCause(
    failing.filter((test) => !isOld(test)),
    evidence,
  );

  const reasons: Reason[] = [];
  const mistaken = targets.filter((test) => before.failureOf(test)?.failure?.isOwnMistake);
  if (mistaken.length > 0) {
    const message = `${nameSome(mistaken)} fails through a mistake of its own (a syntax error or an undefined name), not through the bug.`;
    reasons.push({ code: 'wrong_failure', message });
  } else if (before.runs.some(({ exitCode }) => exitCode === 126 || exitCode === 127)) {
    reasons.push({ code: 'wrong_failure', message: 'Before the fix, the tests cannot start: a command is missing.' });
  }
  const unsteady = tests.filter((test) => before.fateOf(test) === 'mixed' && isTouched(test));
  const ownUnsteady = unsteady.filter((test) => !baseline.reports(test) || targets.length === 0);
  if (ownUnsteady.length > 0) {
    reasons.push({
      code: 'flaky',
      message: `${nameSome(ownUnsteady)} fails in some runs and not in others, before the fix.`,
    });
  }
  return { targets, alreadyFailing: failing.filter(isOld), reasons };
}

/** One bad import or one hang takes other tests down with it. Those are bystanders, where a new test is the cause. */
function narrowToTheCause(failing: TestRef[], { baseline, before, isTouched }: Evidence): TestRef[] {
  const causes = failing.filter((test) => before.reports(test) || (!baseline.reports(test) && isTouched(test)));
  return causes.length > 0 ? causes : failing.filter(isTouched);
}
