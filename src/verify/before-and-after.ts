import type { Patch } from '../core/patch.js';
import type { TestRun } from '../core/test-run.js';
import { count } from '../core/text.js';
import type { Verdict, Warning } from '../core/verdict.js';
import { diagnoseSetup } from '../toolchains/index.js';
import { type Evidence, gatherEvidence } from './evidence.js';
import { hunksOf, withoutHunks } from './inspect/hunks.js';
import { judge } from './judge.js';
import { joinSides, type Sides } from './sides.js';
import type { Suite } from './suite.js';
import { amend, inconclusive, verdictWithoutRuns } from './verdicts.js';

const MAX_TEST_HUNKS_TRIED = 20;
const IMPORT_LINE = /^\s*(import |from \S+ import |#include |use |.*\brequire\(|$)/;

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
  const judgement = judge(evidence, await hidesBreakage(suite, sides, evidence));
  return amend(amend(verdictWithoutRuns('rejected', patch, []), judgement), { warnings: leftToCi(suite, only) });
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

/**
 * With only an exit status, a new failing test would hide that an old one was deleted. So each edit to the tests is
 * tried alone: only those that fail on the base are rewritten expectations, and they must suffice for the old tests.
 */
async function hidesBreakage(suite: Suite, { test, source }: Sides, evidence: Evidence): Promise<boolean> {
  const { isExitCodeOnly, baseline, after, oldTests } = evidence;
  const passes = ({ exitCode }: TestRun) => exitCode === 0;
  if (!isExitCodeOnly || !oldTests || oldTests.runs.some(passes) || !after.runs.every(passes)) return false;
  const hunks = await hunksOf(test);
  if (hunks.length > MAX_TEST_HUNKS_TRIED || !baseline.runs.every(passes)) return true;

  const idle = [];
  for (const hunk of hunks) {
    const alone = withoutHunks(
      test,
      hunks.filter((other) => other !== hunk),
    );
    if (!changesOnlyImports(alone) && passes(await suite.once(alone, 'test edit'))) idle.push(hunk);
  }
  return (
    idle.length > 0 && !passes(await suite.once(joinSides({ test: withoutHunks(test, idle), source }), 'old tests'))
  );
}

function changesOnlyImports(patch: Patch): boolean {
  return patch.every(({ before, after }) => {
    const [old = [], current = []] = [before, after].map((file) =>
      file?.bytes
        .toString()
        .split('\n')
        .filter((line) => !IMPORT_LINE.test(line)),
    );
    return before && after && old.join('\n') === current.join('\n') && after.bytes.length >= before.bytes.length;
  });
}

function leftToCi({ files, bench }: Suite, only: readonly string[] | undefined): Warning[] {
  if (!only) return [];
  const others = [...files].filter((file) => !only.includes(file));
  const message = `The suite takes more than ${bench.limits.suiteBudgetMs / 1000} seconds, so only related tests ran. ${count(others.length, 'other test file is', 'other test files are')} left to CI.`;
  return [{ code: 'partial_suite', message }];
}
