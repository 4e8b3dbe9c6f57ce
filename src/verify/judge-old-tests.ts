import type { Reason, Warning } from '../core/verdict.js';
import { changesOnlyValues, droppedAssertions } from './assertions.js';
import type { Evidence } from './evidence.js';
import { findingAbout, type TestRef } from './phase.js';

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
  const guarded = known.filter((test) => (mustPassWhole || baseline.everPassed(test)) && !isFlaky(test));

  const broken = new Set(guarded.filter((test) => oldTests && !oldTests.everPassed(test)));
  const gone = known.filter((test) => !after.reports(test));
  const renamed = findRenamed(
    gone.filter((test) => after.fateOf(test) === 'absent'),
    broken,
    evidence,
  );
  const isRewritten = (old: TestRef) => {
    const test = renamed.get(old) ?? old;
    // In a file that cannot load before the fix every test fails, however loose. Then only its text can speak for it.
    const failsByItself = before.reports(test) || !oldTests?.reports(old) || changesOnlyValues(testSide);
    return before.fateOf(test) === 'failed' && after.fateOf(test) === 'passed' && failsByItself;
  };
  const rewritten = hidesBreakage ? [] : [...broken].filter(isRewritten);

  const isSilenced = (test: TestRef) => ['absent', 'skipped'].includes(after.fateOf(test)) && !renamed.has(test);
  const weakened = guarded.filter((test) =>
    broken.has(test) ? after.fateOf(test) !== 'failed' && !rewritten.includes(test) : oldTests && isSilenced(test),
  );
  // An old test that the patch has made stricter, and does not satisfy, is unfixed rather than broken.
  const isStricter = (test: TestRef) => targets.includes(test) && after.fateOf(test) === 'failed' && !broken.has(test);
  const passToFail = guarded.filter(
    (test) => baseline.everPassed(test) && !after.everPassed(test) && !renamed.has(test) && !isStricter(test),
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

/**
 * Pairs each vanished test with the new one that it became. A test that merely took its place must not excuse it,
 * least of all if the source side breaks it.
 */
function findRenamed(
  vanished: readonly TestRef[],
  broken: ReadonlySet<TestRef>,
  evidence: Evidence,
): Map<TestRef, TestRef> {
  const { baseline, before, after, tests, testSide } = evidence;
  const renamed = new Map<TestRef, TestRef>();
  if (vanished.length === 0) return renamed;
  const arrivals = new Set(tests.filter((test) => !baseline.reports(test) && after.fateOf(test) === 'passed'));
  const pair = (fits: (old: TestRef, arrival: TestRef) => boolean) => {
    for (const old of vanished.filter((test) => !renamed.has(test))) {
      const successor = [...arrivals].find((arrival) => fits(old, arrival));
      if (successor && arrivals.delete(successor)) renamed.set(old, successor);
    }
  };
  const keepsAssertions = droppedAssertions(testSide).length === 0;
  const failedBefore = (test: TestRef) => before.fateOf(test) === 'failed';
  // A parametrised case carries its expectation in its name.
  const stem = ({ file, name }: TestRef) => `${file}::${name.replace(/\[.*\]$|-?\d[\d.]*/g, '')}`;
  const keepsItsInputs = !keepsAssertions && changesOnlyValues(testSide);

  pair((old, arrival) => old.name === arrival.name);
  pair(
    (old, arrival) =>
      stem(old) === stem(arrival) && commonStart(old.name, arrival.name) && broken.has(old) === failedBefore(arrival),
  );
  pair((old, arrival) => !broken.has(old) && !failedBefore(arrival));
  pair((old, arrival) =>
    broken.has(old) ? keepsItsInputs && failedBefore(arrival) && old.file === arrival.file : keepsAssertions,
  );
  return renamed;
}

/** Whether two cases have the same first parameter. */
function commonStart(a: string, b: string): boolean {
  const first = (name: string) => /^[^[]*\[-?[^-\]]*|^\D*[\d.]+/.exec(name)?.[0];
  return first(a) === first(b);
}
