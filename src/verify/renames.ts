import type { AssertionEdits } from './assertions.js';
import type { Evidence } from './evidence.js';
import type { TestRef } from './phase.js';

/**
 * Pairs each vanished test with the new one that it became. A test that merely took its place must not excuse it,
 * least of all if the source side breaks it.
 */
export function findRenamed(
  vanished: readonly TestRef[],
  broken: ReadonlySet<TestRef>,
  { baseline, before, after, tests }: Evidence,
  editsOf: (test: TestRef) => AssertionEdits,
): Map<TestRef, TestRef> {
  const renamed = new Map<TestRef, TestRef>();
  const arrivals = new Set(tests.filter((test) => !baseline.reports(test) && after.reports(test)));
  const pair = (fits: (old: TestRef, arrival: TestRef, edits: AssertionEdits) => boolean) => {
    for (const old of vanished.filter((test) => !renamed.has(test))) {
      const successor = [...arrivals].find((arrival) => fits(old, arrival, editsOf(old)));
      if (successor && arrivals.delete(successor)) renamed.set(old, successor);
    }
  };
  const passes = (test: TestRef) => after.fateOf(test) === 'passed';
  const failedBefore = (test: TestRef) => before.fateOf(test) === 'failed';

  // Moved to another file. One that failed already may go on failing there.
  pair(
    (old, arrival, edits) =>
      old.name === arrival.name &&
      (passes(arrival) || !baseline.everPassed(old)) &&
      (!broken.has(old) || edits.keepInputs),
  );
  // Rewritten under a name that says what it now expects, as a parametrised case's does by itself.
  pair(
    (old, arrival, edits) =>
      broken.has(old) &&
      old.file === arrival.file &&
      passes(arrival) &&
      failedBefore(arrival) &&
      (edits.hasAny ? edits.keepInputs : isSameCase(old, arrival)),
  );
  // Renamed, and perhaps extended. The patch's own new test is taken for a successor only if there is no other.
  for (const isExtended of [false, true]) {
    pair(
      (old, arrival, edits) =>
        !broken.has(old) &&
        passes(arrival) &&
        failedBefore(arrival) === isExtended &&
        (edits.keepInputs || edits.keepValues),
    );
  }
  return renamed;
}

/** Two cases of one parametrised test, with the same first parameter. */
function isSameCase(a: TestRef, b: TestRef): boolean {
  const [first, second] = [a, b].map(({ name }) => /^[^[]*\[-?[^-\]]*/.exec(name)?.[0]);
  return first !== undefined && first === second;
}
