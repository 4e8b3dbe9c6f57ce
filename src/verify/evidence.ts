import { type Patch, pathsOf } from '../core/patch.js';
import { BUILD_CHECK, type TestResult, type TestRun, UNKNOWN_FILE } from '../core/test-run.js';
import type { Baseline } from './baseline.js';
import { died, Phase, type TestRef, withCommandAsTest } from './phase.js';

export interface Runs {
  before: readonly TestRun[];
  /** Empty while only a reproduction is judged. */
  after: readonly TestRun[];
  /** The base's tests against the source side. Empty when the patch leaves them alone, so `after` shows the same. */
  oldTests: readonly TestRun[];
}

/** All that the judges may look at. They run nothing. */
export interface Evidence {
  baseline: Phase;
  before: Phase;
  after: Phase;
  oldTests: Phase | null;
  testSide: Patch;
  isExitCodeOnly: boolean;
  hadTests: boolean;
  /** The user named this command, and it fails on the base. */
  mustPassWhole: boolean;
  /** Every test that any run reported. */
  tests: TestRef[];
  /** Whether the patch edits the file that holds the test. */
  isTouched(test: TestRef): boolean;
}

export function gatherEvidence(baseline: Baseline, runs: Runs, testSide: Patch, isGivenCheck: boolean): Evidence {
  const isExitCodeOnly = [baseline.run, ...runs.before, ...runs.after].every((run) => run.tests === null);
  const mustPassWhole = isGivenCheck && baseline.run.exitCode !== 0;
  const failsByItself = died(baseline.run) && baseline.run.exitCode !== null && baseline.run.tests !== null;
  // A named check that fails with no test at fault (a build, a linter) is evidence by its exit status too.
  const countsAsTest = isExitCodeOnly || (mustPassWhole && died(baseline.run));
  const withCommand = (run: TestRun) => withCommandAsTest(run, baseline.command);
  const phase = (list: readonly TestRun[]) => new Phase(countsAsTest ? list.map(withCommand) : list, failsByItself);

  const phases = { baseline: phase([baseline.run]), before: phase(runs.before), after: phase(runs.after) };
  const all = new Map(Object.values(phases).flatMap(({ tests }) => tests.map((test) => [test.id, test] as const)));
  // A file's own result stands in for its tests only while they are unknown.
  const filesWithTests = new Set([...all.values()].filter(({ name }) => name !== '').map(({ file }) => file));
  const touched = new Set(pathsOf(testSide));
  // A compiler's error fails every test file, also one whose tests never run here.
  const isBystander = (test: TestRef) =>
    runs.after.length > 0 && !touched.has(test.file) && !phases.baseline.reports(test) && !phases.after.reports(test);
  return {
    ...phases,
    oldTests: runs.oldTests.length > 0 ? phase(runs.oldTests) : null,
    testSide,
    isExitCodeOnly,
    hadTests: baseline.isPartial === true || !baseline.run.tests?.every(isSoundBuild),
    mustPassWhole,
    tests: [...all.values()].filter(
      (test) => test.name !== '' || !(filesWithTests.has(test.file) || isBystander(test)),
    ),
    isTouched: ({ file }) => (file === '' || file === UNKNOWN_FILE ? touched.size > 0 : touched.has(file)),
  };
}

const isSoundBuild = ({ file, status }: TestResult) => file === BUILD_CHECK && status === 'passed';
