import { hashPatch, type Patch } from '../core/patch.js';
import type { TestRun } from '../core/test-run.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { diagnoseSetup, withBaseCommands } from '../toolchains/index.js';
import { runTests } from '../toolchains/run-tests.js';
import { admit } from './admit.js';
import type { Baseline } from './baseline.js';
import { gatherEvidence } from './evidence.js';
import { judge, noFailingTest } from './judge.js';
import { idsOf, judgeBefore } from './judge-before.js';
import { splitSides } from './sides.js';
import { inconclusive, verdictWithoutRuns } from './verdicts.js';
import { type Workbench, withSandbox } from './workbench.js';

/** A test must fail this many times before the fix, and pass as many times after it. */
export const REPEATS = 3;

export type Reproduction =
  { kind: 'fails'; failing: string[]; output: string } | { kind: 'refused'; reasons: Reason[]; output: string };

export interface Prover {
  /** Does this test side fail on the base, for a good reason, every time? */
  reproduce(testSide: Patch): Promise<Reproduction>;
  prove(patch: Patch): Promise<Verdict>;
}

export function createProver(bench: Workbench, baseline: Baseline, isGivenCheck: boolean): Prover {
  const runOn = testRunner(bench, baseline);

  async function reproduce(testSide: Patch): Promise<Reproduction> {
    const refusals = testSide.length > 0 ? admit(testSide, bench) : [];
    if (refusals.length > 0) return { kind: 'refused', reasons: refusals, output: '' };
    const runs = { before: await runOn(testSide, 'before'), after: [], oldTests: [] };
    const evidence = gatherEvidence(baseline, runs, testSide, isGivenCheck);
    const { targets, alreadyFailing, reasons } = judgeBefore(evidence);
    const chosen = alreadyFailing.filter((test) => testSide.length === 0 || evidence.isTouched(test));
    const failing = targets.length > 0 ? targets : chosen;
    const output = evidence.before.outputOf(failing);
    if (reasons.length > 0) return { kind: 'refused', reasons, output };
    // A hang or a crash can leave no report at all. Which test caused it shows only after the fix.
    if (failing.length === 0 && evidence.before.death && baseline.run.exitCode === 0) {
      return { kind: 'fails', failing: [baseline.command], output };
    }
    if (failing.length === 0) return { kind: 'refused', reasons: [noFailingTest(evidence)], output };
    return { kind: 'fails', failing: idsOf(failing), output };
  }

  async function prove(patch: Patch): Promise<Verdict> {
    const refusals = admit(patch, bench);
    if (refusals.length > 0) return verdictWithoutRuns('rejected', patch, refusals);
    const { test, source } = splitSides(patch);
    const before = await runOn(test, 'before');
    const after = await runOn(patch, 'after');

    const [problemAtBaseline, problemAfter] = [baseline.run, ...after].map(diagnoseSetup);
    if (!isGivenCheck && problemAtBaseline && problemAfter) {
      return inconclusive(patch, { code: 'setup_failed', ...problemAfter }, after[0]?.output);
    }
    const oldTests = mayDisturbOldTests(test, after) ? await runOn(source, 'old tests', isAsGoodAs(baseline.run)) : [];
    const evidence = gatherEvidence(baseline, { before, after, oldTests }, test, isGivenCheck);
    return { ...judge(evidence), patchHash: hashPatch(patch) };
  }

  return { reproduce, prove };
}

/** Runs the test command on base + patch in a fresh sandbox. One tree is run only once, however many proofs share it. */
function testRunner(bench: Workbench, { command, run: baselineRun }: Baseline) {
  // A hang is a failure, and must not cost the whole command limit three times over.
  const timeoutMs = Math.min(bench.commandTimeoutMs, 30_000 + 5 * baselineRun.durationMs);
  const finished = new Map<string, TestRun[]>();

  return async (patch: Patch, purpose: string, isEnough = (_: TestRun) => false): Promise<TestRun[]> => {
    const key = hashPatch(patch);
    const known = finished.get(key);
    if (known) return known;
    const runs: TestRun[] = [];
    await withSandbox(bench.snapshot, withBaseCommands(patch), async (sandbox) => {
      while (runs.length < REPEATS && !runs.some(isEnough)) {
        const run = await runTests(sandbox, command, { timeoutMs });
        await bench.onCommand(purpose, command, run);
        runs.push(run);
      }
    });
    if (runs.length === REPEATS) finished.set(key, runs);
    return runs;
  };
}

/** Only a test side that is nothing but new files of tests leaves the old tests as they were. */
function mayDisturbOldTests(testSide: Patch, after: readonly TestRun[]): boolean {
  const filesWithTests = new Set(
    after.flatMap((run) => run.tests ?? []).flatMap(({ file, name }) => (name ? file : [])),
  );
  return testSide.some(({ path, before }) => before !== null || !filesWithTests.has(path));
}

/** Old tests are repeated only to tell a flaky failure from a real one. */
function isAsGoodAs(baselineRun: TestRun): (run: TestRun) => boolean {
  const passing = (run: TestRun) => (run.tests ?? []).flatMap(({ id, status }) => (status === 'passed' ? id : []));
  return (run) => {
    const passed = new Set(passing(run));
    return (
      (run.exitCode === 0 || (run.tests !== null && baselineRun.exitCode !== 0)) &&
      passing(baselineRun).every((id) => passed.has(id))
    );
  };
}
