import { pathsOf } from '../core/patch.js';
import type { Reason } from '../core/verdict.js';
import { isTestSide, showsMistakeIn } from '../toolchains/index.js';
import type { Evidence } from './evidence.js';
import { findingAbout, type TestRef } from './phase.js';

export interface BeforeJudgement {
  /** Tests that the test side makes fail every time. The fix must make all of them pass. */
  targets: TestRef[];
  /** Tests that fail with or without the test side. Mending one is proof too, but none has to be mended. */
  alreadyFailing: TestRef[];
  reasons: Reason[];
}

/** Does the base, with the test side alone, fail as a reproduction should? */
export function judgeBefore(evidence: Evidence): BeforeJudgement {
  const { baseline, before, tests, isTouched } = evidence;
  const failing = tests.filter((test) => before.fateOf(test) === 'failed');
  const moved = baseline.tests.filter(
    (old) => baseline.fateOf(old) === 'failed' && old.name !== '' && !before.reports(old),
  );
  const isOld = (test: TestRef) =>
    (baseline.fateOf(test) === 'failed' && (baseline.reports(test) || !isTouched(test))) ||
    (!baseline.reports(test) && moved.some(({ name }) => name === test.name));
  const targets = narrowToTheCause(
    failing.filter((test) => !isOld(test)),
    evidence,
  );

  const mistaken = targets.filter((test) => failsByOwnMistake(test, evidence));
  const cannotStart = before.runs.some(({ exitCode }) => exitCode === 126 || exitCode === 127);
  const unsteady = tests.filter(
    (test) => before.fateOf(test) === 'mixed' && isTouched(test) && (!baseline.reports(test) || targets.length === 0),
  );
  const reasons: Reason[] = [
    ...findingAbout(
      mistaken,
      'wrong_failure',
      'Fails through a syntax error or an undefined name of its own, not through the bug',
    ),
    ...findingAbout(unsteady, 'flaky', 'Fails in some runs and not in others, before the fix'),
  ];
  if (cannotStart)
    reasons.push({ code: 'wrong_failure', message: 'Before the fix, the tests cannot start: a command is missing.' });
  return { targets, alreadyFailing: failing.filter(isOld), reasons };
}

function failsByOwnMistake(test: TestRef, { before, after, testSide }: Evidence): boolean {
  if (test.file === '')
    return before.runs.some(({ output }) => showsMistakeIn(output, pathsOf(testSide).filter(isTestSide)));
  const { isOwnMistake = false, message = '' } = before.failureOf(test)?.failure ?? {};
  // Inside a source file, or after `import *`, an undefined name is how a test asks for a new function.
  const text = testSide.find(({ path }) => path === test.file)?.after?.bytes.toString() ?? '';
  const mayAskByName = !isTestSide(test.file) || (/^from \S+ import \*/m.test(text) && message.includes('NameError'));
  return isOwnMistake && !(mayAskByName && after.fateOf(test) !== 'failed');
}

/** One bad import or one hang takes other tests down with it. Those are bystanders, where a new test is the cause. */
function narrowToTheCause(failing: TestRef[], { baseline, before, isTouched }: Evidence): TestRef[] {
  const causes = failing.filter((test) => before.reports(test) || (!baseline.reports(test) && isTouched(test)));
  if (causes.length > 0) return causes;
  const touched = failing.filter(isTouched);
  // Where the patch changed only data or a helper, none of the tests that it brings down is more to blame.
  return touched.length > 0 ? touched : failing.filter((test) => before.failureOf(test));
}
