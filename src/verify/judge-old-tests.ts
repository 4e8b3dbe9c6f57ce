import type { Patch } from '../core/patch.js';
import type { Reason, Warning } from '../core/verdict.js';
import type { Evidence } from './evidence.js';
import { nameSome } from './judge-before.js';
import type { TestRef } from './phase.js';

export interface OldTestsJudgement {
  passToFail: TestRef[];
  reasons: Reason[];
  warnings: Warning[];
}

/** What became of the tests that the base already had? */
export function judgeOldTests(evidence: Evidence, targets: readonly TestRef[]): OldTestsJudgement {
  const { baseline, before, after, oldTests, tests, mustPassWhole } = evidence;
  const known = tests.filter((test) => baseline.reports(test) && baseline.fateOf(test) !== 'skipped');
  const isFlaky = (test: TestRef) =>
    !targets.includes(test) && [before, after].some((phase) => phase.fateOf(test) === 'mixed' && phase.reports(test));
  const guarded = known.filter((test) => (mustPassWhole || baseline.everPassed(test)) && !isFlaky(test));

  const brokenBySource = new Set(guarded.filter((test) => oldTests && !oldTests.everPassed(test)));
  const gone = known.filter((test) => !after.reports(test) && !(test.name === '' && after.fateOf(test) !== 'absent'));
  const renamed = findRenamed(
    gone.filter((test) => !brokenBySource.has(test) && after.fateOf(test) === 'absent'),
    evidence,
  );
  const missing = gone.filter((test) => !renamed.has(test));
  const passToFail = guarded.filter(
    (test) =>
      baseline.everPassed(test) &&
      !after.everPassed(test) &&
      !renamed.has(test) &&
      !(targets.includes(test) && after.fateOf(test) === 'failed' && !brokenBySource.has(test)),
  );

  const rewritten = [...brokenBySource].filter(
    (test) => before.fateOf(test) === 'failed' && after.fateOf(test) === 'passed',
  );
  const isSilenced = (test: TestRef) => ['absent', 'skipped'].includes(after.fateOf(test)) && !renamed.has(test);
  const weakened = guarded.filter((test) =>
    brokenBySource.has(test)
      ? after.fateOf(test) !== 'failed' && !rewritten.includes(test)
      : oldTests && isSilenced(test),
  );

  const finding = <Code extends string>(code: Code, about: readonly TestRef[], claim: string) =>
    about.length > 0 ? [{ code, message: `${claim}: ${nameSome(about)}.` }] : [];
  return {
    passToFail,
    reasons: [
      ...finding('regression', passToFail, 'Passed before the patch, and no longer does'),
      ...finding('test_weakened', weakened, 'The patch deletes, skips, loosens or masks an existing test'),
      ...finding('tests_missing', missing, 'Ran before the patch, and no longer runs'),
    ],
    warnings: [
      ...finding('changed_expectation', rewritten, 'The fix breaks an existing test, and changes what it expects'),
      ...finding(
        'flaky_elsewhere',
        known.filter(isFlaky),
        'Fails in some runs and not in others, so it was not counted',
      ),
    ],
  };
}

/** Pairs each vanished test with a new one that passes. One that merely took its place must not excuse it. */
function findRenamed(
  vanished: readonly TestRef[],
  { baseline, before, after, tests, testSide }: Evidence,
): Set<TestRef> {
  const renamed = new Set<TestRef>();
  if (vanished.length === 0) return renamed;
  const arrivals = new Set(tests.filter((test) => !baseline.reports(test) && after.fateOf(test) === 'passed'));
  const pair = (fits: (old: TestRef, arrival: TestRef) => boolean) => {
    for (const old of vanished.filter((test) => !renamed.has(test))) {
      const successor = [...arrivals].find((arrival) => fits(old, arrival));
      if (successor && arrivals.delete(successor)) renamed.add(old);
    }
  };
  const keepsAssertions = !dropsAssertions(testSide);
  pair((old, arrival) => old.name === arrival.name);
  pair((_, arrival) => keepsAssertions || before.fateOf(arrival) === 'passed');
  return renamed;
}

function dropsAssertions(testSide: Patch): boolean {
  const linesOf = (side: 'before' | 'after') =>
    testSide.flatMap((change) => change[side]?.bytes.toString().split('\n') ?? []).map((line) => line.trim());
  const kept = new Set(linesOf('after'));
  return linesOf('before').some((line) => /\b(assert|expect)/i.test(line) && !kept.has(line));
}
