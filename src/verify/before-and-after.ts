import type { Patch } from '../core/patch.js';
import type { TestRun } from '../core/test-run.js';
import { count } from '../core/text.js';
import type { Verdict, Warning } from '../core/verdict.js';
import { diagnoseSetup } from '../toolchains/index.js';
import { gatherEvidence } from './evidence.js';
import { checkTestsAreReached, hidesBreakage } from './exit-status.js';
import { judge } from './judge.js';
import type { Sides } from './sides.js';
import type { Suite } from './suite.js';
import { amend, inconclusive, verdictWithoutRuns } from './verdicts.js';

/** A patch under proof. */
export interface Subject {
  patch: Patch;
  sides: Sides;
  /** The test files that stand in for a slow suite. */
  only: string[] | undefined;
}

/** The heart of the proof: the tests before the fix, after it, and as they were on the base. */
export async function runBeforeAndAfter(
  suite: Suite,
  { patch, sides, only }: Subject,
  isGivenCheck: boolean,
): Promise<Verdict> {
  const baseline = suite.baselineFor(only);
  const before = await suite.repeat(sides.test, 'before', { only });
  const after = await suite.repeat(patch, 'after', { only });

  const [problemAtBaseline, problemAfter] = [baseline.run, ...after].map(diagnoseSetup);
  if (!isGivenCheck && problemAtBaseline && problemAfter) {
    return inconclusive(patch, { code: 'setup_failed', ...problemAfter }, after[0]?.output);
  }
  const isEnough = isAsGoodAs(baseline.run);
  const oldTests = mayDisturbOldTests(sides.test, after)
    ? await suite.repeat(sides.source, 'old tests', { only, isEnough })
    : [];
  const evidence = gatherEvidence(baseline, { before, after, oldTests }, sides.test, isGivenCheck);
  const judgement = judge(evidence, evidence.isExitCodeOnly && (await hidesBreakage(suite, sides, evidence)));
  const verdict = amend(verdictWithoutRuns('rejected', patch, []), judgement);
  const mayBeHollow = evidence.isExitCodeOnly && verdict.verdict === 'verified';
  return amend(verdict, {
    reasons: mayBeHollow ? await checkTestsAreReached(suite, patch, sides) : [],
    warnings: leftToCi(suite, only),
  });
}

/** Only a test side that is nothing but new files of tests leaves the old tests as they were. */
function mayDisturbOldTests(testSide: Patch, after: readonly TestRun[]): boolean {
  const filesWithTests = new Set(
    after.flatMap((run) => run.tests ?? []).flatMap(({ file, name }) => (name ? file : [])),
  );
  // Files that share a process can reach each other, so old tests must also hold without the new file.
  const sharesProcess = (path: string) => !/\.[cm]?[jt]sx?$/.test(path);
  return testSide.some(({ path, before }) => before !== null || !filesWithTests.has(path) || sharesProcess(path));
}

/** Old tests are repeated only to tell a flaky failure from a real one. */
function isAsGoodAs(baselineRun: TestRun): (run: TestRun) => boolean {
  const passing = (run: TestRun) => (run.tests ?? []).flatMap(({ id, status }) => (status === 'passed' ? id : []));
  return (run) => {
    const passed = new Set(passing(run));
    const endsWell = run.exitCode === 0 || (run.tests !== null && baselineRun.exitCode !== 0);
    return endsWell && passing(baselineRun).every((id) => passed.has(id));
  };
}

function leftToCi({ files, bench }: Suite, only: readonly string[] | undefined): Warning[] {
  if (!only) return [];
  const others = [...files].filter((file) => !only.includes(file));
  const message = `The suite takes more than ${bench.limits.suiteBudgetMs / 1000} seconds, so only related tests ran. ${count(others.length, 'other test file is', 'other test files are')} left to CI.`;
  return [{ code: 'partial_suite', message }];
}
