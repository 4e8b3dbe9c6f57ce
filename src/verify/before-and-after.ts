import { hashPatch, type Patch } from '../core/patch.js';
import type { TestRun } from '../core/test-run.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { diagnoseSetup, missingModulesIn, withBaseCommands } from '../toolchains/index.js';
import { timedOut } from './baseline.js';
import { type Evidence, gatherEvidence } from './evidence.js';
import { checkTestsAreReached, hidesBreakage } from './exit-status.js';
import { judge } from './judge.js';
import { findingAbout, isAsGoodAs, Phase, type TestRef } from './phase.js';
import { joinSides, type Sides } from './sides.js';
import type { RepeatOptions, Suite } from './suite.js';
import { amend, inconclusive, verdictWithoutRuns } from './verdicts.js';

/** A patch under proof. */
export interface Subject {
  patch: Patch;
  sides: Sides;
  /** The test files that it answers to; `undefined` is the whole suite. */
  only: string[] | undefined;
}

/** The heart of the proof: the tests before the fix, after it, and as they were on the base. */
export async function runBeforeAndAfter(
  suite: Suite,
  { patch, sides, only }: Subject,
  times?: number,
): Promise<Verdict> {
  const { isGivenCheck } = suite;
  const baseline = await suite.baselineFor(only);
  if (suite.isUnfinished && baseline.run.exitCode === null) {
    return inconclusive(patch, timedOut(suite.bench.limits.commandTimeoutMs), baseline.run.output);
  }
  const before = await runBefore(suite, sides, { only, times });
  const after = await suite.repeat(patch, 'after', { only, times });

  const [problemAtBaseline, problemAfter] = [baseline.run, ...after].map(diagnoseSetup);
  if (!isGivenCheck && problemAtBaseline && problemAfter) {
    return inconclusive(patch, { code: 'setup_failed', ...problemAfter }, after[0]?.output);
  }
  // Old tests are repeated only to tell a flaky failure from a real one.
  const isEnough = (run: TestRun) => isAsGoodAs(baseline.run, run);
  const oldTests = mayDisturbOldTests(sides.test, after)
    ? await suite.repeat(sides.source, 'old tests', { only, times, isEnough })
    : [];
  const evidence = gatherEvidence(baseline, { before, after, oldTests }, sides.test, isGivenCheck);
  const judgement = judge(evidence, evidence.isExitCodeOnly && (await hidesBreakage(suite, sides, evidence)));
  const verdict = amend(verdictWithoutRuns('rejected', patch, []), judgement);
  const mayBeHollow = evidence.isExitCodeOnly && verdict.verdict === 'verified';
  const reasons = [
    ...(mayBeHollow ? await checkTestsAreReached(suite, patch, sides) : []),
    ...(await checkOwnCommands(suite, patch, evidence, only)),
    ...(await checkNewFlakes(suite, evidence, only)),
  ];
  return amend(verdict, { reasons });
}

/** A test that imports a package which the patch brings in fails without it, bug or no bug. So it gets that package. */
async function runBefore(suite: Suite, { test, source }: Sides, options: RepeatOptions) {
  const { installation } = suite.bench;
  // If only the fixed tree were installed again, that could be what makes the difference.
  const installsAgain = installation.isAffectedBy(source) || undefined;
  const runs = await suite.repeat(test, 'before', { ...options, installsAgain });
  const manifests = source.filter(({ path }) => installation.recipe.isManifest(path));
  const isAddedBy = (patch: Patch, name: string) =>
    patch.some(({ before, after }) => after?.bytes.includes(name) && !before?.bytes.includes(name));
  const lacksTool = runs.flatMap(missingModulesIn).some((name) => isAddedBy(test, name) && isAddedBy(manifests, name));
  return lacksTool ? suite.repeat(joinSides({ test, source: manifests }), 'before', options) : runs;
}

/** An old test that mostly fails after the fix is no mere flake, if further runs of the base show it to be steady. */
async function checkNewFlakes(
  suite: Suite,
  { baseline, before, after }: Evidence,
  only: Subject['only'],
): Promise<Reason[]> {
  const failures = ({ id }: TestRef) =>
    after.runs.filter((run) => run.tests?.some((test) => test.id === id && test.status === 'failed')).length;
  const shaken = baseline.tests.filter(
    (test) =>
      after.fateOf(test) === 'mixed' &&
      baseline.everPassed(test) &&
      before.fateOf(test) === 'passed' &&
      failures(test) > 1,
  );
  if (shaken.length === 0) return [];
  const again = new Phase(await suite.repeat([], 'baseline', { only }));
  return findingAbout(
    shaken.filter((test) => again.fateOf(test) === 'passed'),
    'regression',
    'Always passes on the base, and mostly fails with the patch',
  );
}

/** The proof ran the base's commands. Once merged, the patch's own will run, so they must not drop or mask a test. */
async function checkOwnCommands(
  suite: Suite,
  patch: Patch,
  { baseline, after, isExitCodeOnly }: Evidence,
  only: Subject['only'],
): Promise<Reason[]> {
  if (hashPatch(withBaseCommands(patch)) === hashPatch(patch)) return [];
  const run = await suite.bench.installation.lend(patch, (sandbox) => suite.runIn(sandbox, 'own commands', { only }));
  const claim = 'The patch changes how the tests are run, and so drops or masks';
  if (isExitCodeOnly) {
    const masks = run.exitCode === 0 && after.runs.every(({ exitCode }) => exitCode !== 0);
    return masks ? [{ code: 'test_weakened', message: `${claim} a failure.` }] : [];
  }
  const own = new Phase([run]);
  const isDropped = (test: TestRef) =>
    after.fateOf(test) === 'passed' && ['absent', 'skipped'].includes(own.fateOf(test));
  const isMasked = (test: TestRef) =>
    after.fateOf(test) === 'failed' && baseline.everPassed(test) && own.fateOf(test) !== 'failed';
  const lost = after.tests.filter((test) => test.file !== '' && (isDropped(test) || isMasked(test)));
  return findingAbout(lost, 'test_weakened', claim);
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
