import { type Patch, pathsOf } from '../core/patch.js';
import { isTestIn, type TestRun } from '../core/test-run.js';
import type { Verdict } from '../core/verdict.js';
import { runBeforeAndAfter, type Subject } from './before-and-after.js';
import { isAsGoodAs } from './phase.js';
import { relatedTests } from './scope.js';
import type { Suite } from './suite.js';

/** Under this, running everything costs less than choosing files. */
const QUICK_SUITE_MS = 5000;

/**
 * Before and after, cheapest first where the suite is slow: the patch's own tests, then related ones, and the rest only
 * for a patch that survives. Its own tests are repeated; the others are repeated only if one run leaves a doubt.
 */
export async function runInStages(suite: Suite, subject: Subject): Promise<Verdict> {
  const own = firstStage(suite, subject.sides.test, subject.only);
  if (!own) return runBeforeAndAfter(suite, subject);

  const first = await runBeforeAndAfter(suite, { ...subject, only: own });
  if (first.verdict !== 'verified') {
    return (await isFinal(first, own, suite)) ? first : runBeforeAndAfter(suite, subject);
  }
  const refuted = await refuteByRelatedTests(suite, subject, own);
  if (refuted) return refuted;

  const glance = await runBeforeAndAfter(suite, subject, 1);
  const isSettled = glance.verdict === 'verified' && glance.failToPass.every((id) => first.failToPass.includes(id));
  if (!isSettled) return runBeforeAndAfter(suite, subject);
  return {
    ...glance,
    warnings: [...glance.warnings, ...first.warnings.filter(({ code }) => code === 'flaky_elsewhere')],
  };
}

/** The patch's own tests, if it pays to prove them by themselves. A check that the user names must pass whole. */
export function firstStage(suite: Suite, test: Patch, only: Subject['only']): string[] | undefined {
  return suite.isGivenCheck ? undefined : ownTests(suite, test, only);
}

/**
 * The files of a test side and of the tests that the patch mends, if they are quicker by themselves than `only` is.
 * @param mended ids of tests, once they are known
 */
export function ownTests(
  suite: Suite,
  test: Patch,
  only: Subject['only'],
  mended: readonly string[] = [],
): string[] | undefined {
  const holdsMended = (file: string) => mended.some((id) => isTestIn(file, id));
  const own = [...new Set([...pathsOf(test), ...[...suite.files].filter(holdsMended)])];
  const isWorthIt = suite.baseline.run.durationMs > QUICK_SUITE_MS && own.length > 0;
  return isWorthIt && suite.leavesOut(own).length > suite.leavesOut(only).length ? own : undefined;
}

async function refuteByRelatedTests(suite: Suite, subject: Subject, own: string[]): Promise<Verdict | undefined> {
  const { patch, sides, only } = subject;
  const related = (await relatedTests(suite, sides)).filter((file) => only?.includes(file) ?? true);
  const others = related.filter((file) => !own.includes(file));
  // Where most tests are related, they are no quicker than the rest.
  if (others.length === 0 || 2 * related.length > suite.files.size - suite.leavesOut(only).length) return undefined;

  const { run: expected } = await suite.baselineFor(others);
  if (isAsGoodAs(expected, await suite.once(patch, 'after', { only: others }))) return undefined;
  const verdict = await runBeforeAndAfter(suite, { ...subject, only: related });
  return verdict.verdict === 'rejected' && (await isFinal(verdict, related, suite)) ? verdict : undefined;
}

/** Whether running more files could not overturn what these have shown against the patch. */
async function isFinal({ reasons, tests }: Verdict, files: string[], suite: Suite): Promise<boolean> {
  if (reasons.some(({ code }) => code === 'no_failing_test')) {
    // The patch may mend a test elsewhere, or change data that one reads.
    const holdsTests = (file: string) => tests.some(({ test }) => test.startsWith(`${file}::`));
    return files.every(holdsTests) && suite.baseline.run.exitCode === 0;
  }
  const mayNeedCompany = tests.some(
    (test) => test.baseline === 'passed' && ![test.before, test.after].includes('passed'),
  );
  return !mayNeedCompany || canRunAlone(files, suite);
}

/** Some tests pass only after others have run. */
export async function canRunAlone(files: string[], suite: Suite): Promise<boolean> {
  const expected: TestRun = (await suite.baselineFor(files)).run;
  return isAsGoodAs(expected, await suite.once([], 'baseline', { only: files }));
}
