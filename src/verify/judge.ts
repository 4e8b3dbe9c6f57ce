import { BUILD_CHECK } from '../core/test-run.js';
import { count } from '../core/text.js';
import type { Fate, Reason, Warning } from '../core/verdict.js';
import type { Evidence } from './evidence.js';
import { type BeforeJudgement, judgeBefore } from './judge-before.js';
import { judgeOldTests } from './judge-old-tests.js';
import { findingAbout, idsOf, type TestRef } from './phase.js';
import type { Addition } from './verdicts.js';

const IMPORT_ERROR = /^.*(ImportError|ModuleNotFoundError|Cannot find (module|package)|does not provide an export).*$/m;

/** Turns the runs of a proof into findings, with every reason that applies. */
export function judge(evidence: Evidence, hidesBreakage: boolean): Addition {
  const { baseline, before, after, tests } = evidence;
  const reproduction = judgeBefore(evidence);
  const targets = withoutFlukes(reproduction.targets, evidence);
  const old = judgeOldTests(evidence, targets, hidesBreakage);
  const failToPass = [...targets, ...reproduction.alreadyFailing].filter((test) => after.fateOf(test) === 'passed');
  const unfixed = findUnfixed(evidence, { ...reproduction, targets }, failToPass);

  const reasons = [...reproduction.reasons, ...judgeUnfixed(unfixed, evidence), ...old.reasons];
  if (
    reproduction.reasons.length + targets.length + failToPass.length === 0 &&
    !unfixed.some((test) => before.fateOf(test) === 'failed')
  ) {
    reasons.unshift(before.death && after.death ? STILL_DIES : noFailingTest(evidence));
  }
  if (reasons.length === 0) reasons.push(...judgeExitStatus(evidence));

  const reproduces = reproduction.reasons.length === 0 ? targets : [];
  return {
    reasons,
    warnings: [...old.warnings, ...limitsOf(evidence)],
    failToPass: idsOf(failToPass),
    passToFail: idsOf(old.passToFail),
    reproduces: idsOf(reproduces),
    outputBefore: reproduces.length + failToPass.length > 0 ? before.outputOf([...reproduces, ...failToPass]) : '',
    outputAfter: reasons.length === 0 ? '' : refutation(evidence, [...unfixed, ...old.passToFail], old.reasons),
    suite: evidence.isExitCodeOnly ? null : countSuite(evidence),
    tests: tests.map((test) => ({
      test: test.id,
      baseline: baseline.fateOf(test),
      before: before.fateOf(test),
      after: after.fateOf(test),
    })),
  };
}

const STILL_DIES: Reason = { code: 'still_failing', message: 'The tests hang or crash, with the patch as without it.' };

export function noFailingTest({ testSide }: Evidence): Reason {
  const message =
    testSide.length > 0
      ? 'Its tests pass without the fix too, or the test command does not run them, so they show nothing.'
      : 'The patch brings no test, and no existing test fails without it.';
  return { code: 'no_failing_test', message };
}

/** An untouched old test can fail three times running by chance; its runs after the fix give it away. */
function withoutFlukes(targets: TestRef[], { after, baseline, isTouched }: Evidence): TestRef[] {
  const steady = targets.filter((test) => isTouched(test) || !baseline.reports(test) || after.fateOf(test) !== 'mixed');
  return steady.length > 0 ? steady : targets;
}

/** Tests that had to pass after the fix, and do not. */
function findUnfixed(
  evidence: Evidence,
  { targets, alreadyFailing }: BeforeJudgement,
  failToPass: TestRef[],
): TestRef[] {
  const { baseline, before, after, tests, testSide, mustPassWhole, isTouched } = evidence;
  const isNew = (test: TestRef) => !baseline.reports(test) && !alreadyFailing.includes(test);
  // Its name may be made from a value that the fix changes.
  const isReplaced = (test: TestRef) => after.fateOf(test) === 'absent' && before.fateOf(test) === 'passed';
  const isAlwaysSkipped = (test: TestRef) => after.fateOf(test) === 'skipped' && before.fateOf(test) !== 'passed';
  const nothingElseCanShowIt = targets.length + failToPass.length === 0;
  const isReliedOn = (test: TestRef) =>
    mustPassWhole || (nothingElseCanShowIt && (testSide.length === 0 || isTouched(test)));
  const required = new Set([
    ...targets,
    ...tests.filter((test) => isNew(test) && !isAlwaysSkipped(test) && !isReplaced(test)),
    ...alreadyFailing.filter(isReliedOn),
  ]);
  return [...required].filter((test) => after.fateOf(test) !== 'passed');
}

function judgeUnfixed(unfixed: TestRef[], { before, after }: Evidence): Reason[] {
  const withFate = (...fates: Fate[]) => unfixed.filter((test) => fates.includes(after.fateOf(test)));
  const neverImports = withFate('failed').filter((test) => {
    const [first, second] = [before, after].map(
      (phase) => IMPORT_ERROR.exec(phase.failureOf(test)?.failure?.message ?? '')?.[0],
    );
    return first !== undefined && first === second;
  });
  const hangs = after.runs.some(({ exitCode }) => exitCode === null);
  return [
    ...findingAbout(neverImports, 'wrong_failure', 'Imports something that neither the base nor the fix has'),
    ...findingAbout(withFate('failed'), 'still_failing', `${hangs ? 'Hangs' : 'Fails'} with the patch applied`),
    ...findingAbout(
      withFate('skipped', 'absent'),
      'tests_missing',
      'Is skipped or gives no result with the patch applied',
    ),
    ...findingAbout(withFate('mixed'), 'flaky', 'Passes in some runs and not in others, with the patch applied'),
  ];
}

/** The report and the exit status must agree: a clean report does not excuse a command that fails. */
function judgeExitStatus({ after, mustPassWhole }: Evidence): Reason[] {
  const failed = after.death ?? (mustPassWhole ? after.runs.find(({ exitCode }) => exitCode !== 0) : undefined);
  if (!failed) return [];
  const how = failed.exitCode === null ? 'does not finish' : `exits with status ${failed.exitCode}`;
  return [
    {
      code: mustPassWhole ? 'still_failing' : 'regression',
      message: `With the patch applied, the test command ${how}.`,
    },
  ];
}

function refutation({ after, oldTests, baseline, tests }: Evidence, refuting: TestRef[], oldReasons: Reason[]): string {
  const isWeakened = oldReasons.some(({ code }) => code === 'test_weakened');
  if (!oldTests || !isWeakened || refuting.some((test) => after.failureOf(test))) return after.outputOf(refuting);
  return oldTests.outputOf(tests.filter((test) => baseline.everPassed(test)));
}

function countSuite({ tests, after }: Evidence) {
  const withFate = (fate: Fate) =>
    tests.filter((test) => !['', BUILD_CHECK].includes(test.file) && after.fateOf(test) === fate);
  return {
    passed: withFate('passed').length,
    skipped: withFate('skipped').length,
    alreadyFailing: idsOf(withFate('failed')),
  };
}

function limitsOf({ isExitCodeOnly, hadTests, after }: Evidence): Warning[] {
  if (isExitCodeOnly) {
    return [
      {
        code: 'exit_code_only',
        message: 'The test command reports no single tests, so only its exit status was compared.',
      },
    ];
  }
  const own = after.tests.filter(({ file }) => file !== BUILD_CHECK);
  if (hadTests || own.length === 0) return [];
  const message = `The repository had no tests, so nothing but the patch's own ${count(own.length, 'test')} guards against regressions.`;
  return [{ code: 'no_existing_tests', message }];
}
