import type { Reason, Warning } from '../core/verdict.js';
import { type AssertionEdits, assertionEdits } from './assertions.js';
import type { Evidence } from './evidence.js';
import { findingAbout, type TestRef } from './phase.js';
import { findRenamed } from './renames.js';

export interface OldTestsJudgement {
  passToFail: TestRef[];
  reasons: Reason[];
  warnings: Warning[];
}

/**
 * What became of the tests that the base already had?
 * @param hidesBreakage shown by other means: the test side covers for something that the source side breaks
 */
export function judgeOldTests(
  evidence: Evidence,
  targets: readonly TestRef[],
  hidesBreakage: boolean,
): OldTestsJudgement {
  const { baseline, before, after, oldTests, tests, testSide, mustPassWhole, isTouched } = evidence;
  const known = tests.filter((test) => baseline.reports(test) && baseline.fateOf(test) !== 'skipped');
  // An edit that makes a broken test pass now and then is a mask, not a flake.
  const isMasked = (test: TestRef) =>
    isTouched(test) && baseline.everPassed(test) && oldTests?.everPassed(test) === false;
  const isUnsteady = (test: TestRef) =>
    [before, after].some((phase) => phase.fateOf(test) === 'mixed' && phase.reports(test));
  const isFlaky = (test: TestRef) => !targets.includes(test) && isUnsteady(test) && !isMasked(test);
  // The baseline is one run, and may be a kept one: a test that failed there by chance shows its worth before the fix.
  const hasPassed = (test: TestRef) =>
    baseline.everPassed(test) || (!isTouched(test) && before.fateOf(test) === 'passed');
  const guarded = known.filter((test) => (mustPassWhole || hasPassed(test)) && !isFlaky(test));

  const broken = new Set(guarded.filter((test) => oldTests && !oldTests.everPassed(test)));
  const gone = known.filter((test) => !after.reports(test));
  const edits = new Map<string, AssertionEdits>();
  const editsOf = ({ file }: TestRef) => {
    const found = edits.get(file) ?? assertionEdits(testSide, file);
    edits.set(file, found);
    return found;
  };
  const renamed = findRenamed(
    gone.filter((test) => after.fateOf(test) === 'absent'),
    broken,
    evidence,
    editsOf,
  );
  const isRewritten = (old: TestRef) => {
    const test = renamed.get(old) ?? old;
    if (before.fateOf(test) !== 'failed' || after.fateOf(test) !== 'passed') return false;
    const { hasAny, keepInputs, addsEscape } = editsOf(old);
    if (addsEscape && !hasAny) return false;
    // In a file that cannot load before the fix every test fails, however loose. Then only its text can speak for it.
    return before.reports(test) || (keepInputs && (hasAny || !oldTests?.reports(old)));
  };
  const rewritten = hidesBreakage ? [] : [...broken].filter(isRewritten);

  const isSilenced = (test: TestRef) => ['absent', 'skipped'].includes(after.fateOf(test)) && !renamed.has(test);
  const weakened = known.filter((test) => {
    if (broken.has(test)) return after.fateOf(test) !== 'failed' && !rewritten.includes(test);
    return oldTests !== null && oldTests.fateOf(test) !== 'skipped' && !isFlaky(test) && isSilenced(test);
  });
  // An old test that the patch has made stricter, and does not satisfy, is unfixed rather than broken.
  const isStricter = (test: TestRef) => targets.includes(test) && after.fateOf(test) === 'failed' && !broken.has(test);
  const passToFail = guarded.filter(
    (test) => hasPassed(test) && !after.everPassed(test) && !renamed.has(test) && !isStricter(test),
  );

  return {
    passToFail,
    reasons: [
      ...findingAbout(passToFail, 'regression', 'Passes on the base, and not with the patch'),
      ...findingAbout(weakened, 'test_weakened', 'The patch deletes, skips, loosens or masks an existing test'),
      ...findingAbout(
        gone.filter((test) => !renamed.has(test)),
        'tests_missing',
        'Runs on the base, and not with the patch',
      ),
    ],
    warnings: [
      ...findingAbout(rewritten, 'changed_expectation', 'The fix breaks an existing test, and changes what it expects'),
      ...findingAbout(
        known.filter(isFlaky),
        'flaky_elsewhere',
        'Fails in some runs and not in others, so it was not counted',
      ),
    ],
  };
}
