import { count } from '../core/text.js';
import type { Reason, Verdict, Warning } from '../core/verdict.js';
import type { Evidence } from './evidence.js';
import { type BeforeJudgement, idsOf, judgeBefore, nameSome } from './judge-before.js';
import { judgeOldTests } from './judge-old-tests.js';
import type { TestRef } from './phase.js';

export type Judgement = Omit<Verdict, 'patchHash'>;

/** Turns the runs of a proof into a verdict, with every reason that applies. */
export function judge(evidence: Evidence): Judgement {
  const { before, after, tests } = evidence;
  const reproduction = judgeBefore(evidence);
  const targets = withoutFlukes(reproduction.targets, evidence);
  const old = judgeOldTests(evidence, targets);
  const failToPass = [...targets, ...reproduction.alreadyFailing].filter((test) => after.fateOf(test) === 'passed');
  const unfixed = findUnfixed(evidence, { ...reproduction, targets }, failToPass);

  const reasons = [...reproduction.reasons, ...judgeUnfixed(unfixed, evidence), ...old.reasons];
  if (reproduction.reasons.length + targets.length + failToPass.length + unfixed.length === 0) {
    reasons.unshift(noFailingTest(evidence));
  }
  if (reasons.length === 0) reasons.push(...judgeExitStatus(evidence));

  const reproduces = reproduction.reasons.length === 0 ? targets : [];
  const withFate = (fate: string) => tests.filter((test) => test.file !== '' && after.fateOf(test) === fate);
  const refuting = [...unfixed, ...old.passToFail];
  return {
    verdict: reasons.length === 0 ? 'verified' : 'rejected',
    reasons,
    warnings: [...old.warnings, ...limitsOf(evidence)],
    failToPass: idsOf(failToPass),
    passToFail: idsOf(old.passToFail),
    reproduces: idsOf(reproduces),
    outputBefore: reproduces.length + failToPass.length > 0 ? before.outputOf([...reproduces, ...failToPass]) : '',
    outputAfter: reasons.length === 0 ? '' : refutation(evidence, refuting, old.reasons),
    suite: evidence.isExitCodeOnly
      ? null
      : {
          passed: withFate('passed').length,
          skipped: withFate('skipped').length,
          alreadyFailing: idsOf(withFate('failed')),
        },
  };
}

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
  const isAlwaysSkipped = (test: TestRef) => after.fateOf(test) === 'skipped' && before.fateOf(test) !== 'passed';
  const nothingElseCanShowIt = targets.length + failToPass.length === 0;
  const isReliedOn = (test: TestRef) =>
    mustPassWhole || (nothingElseCanShowIt && (testSide.length === 0 || isTouched(test)));
  const required = new Set([
    ...targets,
    ...tests.filter((test) => isNew(test) && !isAlwaysSkipped(test)),
    ...alreadyFailing.filter(isReliedOn),
  ]);
  return [...required].filter((test) => after.fateOf(test) !== 'passed');
}

function judgeUnfixed(unfixed: TestRef[], { before, after }: Evidence): Reason[] {
  const flaky = unfixed.filter((test) => after.fateOf(test) === 'mixed');
  const failing = unfixed.filter((test) => after.fateOf(test) === 'failed');
  const notRun = unfixed.filter((test) => !flaky.includes(test) && !failing.includes(test));
  const neverLoads = failing.filter((test) => {
    const [first, second] = [before.failureOf(test), after.failureOf(test)];
    return (
      first?.name === '' && second?.name === '' && isSameImportError(first.failure?.message, second.failure?.message)
    );
  });
  const reason = (code: Reason['code'], about: TestRef[], claim: string) =>
    about.length > 0 ? [{ code, message: `${claim}: ${nameSome(about)}.` }] : [];
  return [
    ...reason('wrong_failure', neverLoads, 'Imports something that neither the base nor the fix has'),
    ...reason(
      'still_failing',
      failing,
      after.death?.exitCode === null ? 'Hangs with the patch applied' : 'Fails with the patch applied',
    ),
    ...reason('tests_missing', notRun, 'Is skipped or gives no result with the patch applied'),
    ...reason('flaky', flaky, 'Passes in some runs and not in others, with the patch applied'),
  ];
}

function isSameImportError(before = '', after = ''): boolean {
  const importError =
    /^.*(ImportError|ModuleNotFoundError|Cannot find (module|package)|does not provide an export).*$/m;
  const [first, second] = [before, after].map((message) => importError.exec(message)?.[0]);
  return first !== undefined && first === second;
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

function limitsOf({ isExitCodeOnly, baseline, after }: Evidence): Warning[] {
  if (isExitCodeOnly) {
    const message = 'The test command reports no single tests, so only its exit status was compared.';
    return [{ code: 'exit_code_only', message }];
  }
  if (baseline.tests.length > 0 || baseline.death?.exitCode === null) return [];
  const message = `The repository had no tests, so nothing but the patch's own ${count(after.tests.length, 'test')} guards against regressions.`;
  return [{ code: 'no_existing_tests', message }];
}
