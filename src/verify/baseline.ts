import { describeAdapter } from '../core/cases.js';
import type { EventOf } from '../core/events.js';
import { baselineSchema, hasPassingTest, type TestRun } from '../core/test-run.js';
import { lastLines } from '../core/text.js';
import type { SetupProblem } from '../core/verdict.js';
import type { InstallFailure } from '../setup/install.js';
import { digestOf } from '../setup/recipe.js';
import { parseJsonObject } from '../toolchains/documents.js';
import { diagnoseSetup, holdsTests } from '../toolchains/index.js';
import { describeProbes } from '../toolchains/probes.js';
import { CANNOT_CALL } from './run-cases.js';
import { runChecks } from './run-checks.js';
import type { Workbench } from './workbench.js';

export interface Baseline {
  command: string;
  run: TestRun;
  /** The run has been cut down to some of its files. */
  isPartial?: boolean;
}

export type Preparation = Pick<EventOf<'prepared'>, 'image' | 'baseline' | 'problem' | 'installWarning'>;

const NO_TEST_COMMAND: SetupProblem = {
  code: 'no_test_command',
  message: 'PatchPilot found no way to run tests in this repository.',
  remedy: 'Set `test` in .github/patchpilot.yml, with `setup` and `image` if the tests need more than a shell.',
  isCertain: true,
};

/**
 * Runs the base's own tests once, and says so if they cannot run at all.
 * @param isGivenCheck the user expects the command to fail, so a hang or a missing module may be the bug itself
 */
export async function measureBaseline(bench: Workbench, isGivenCheck: boolean): Promise<Preparation> {
  const { snapshot, recipe, failure, refusals } = bench.installation;
  const { image } = snapshot;
  if (failure && recipe.settings.setupCommands) return { image, baseline: null, problem: problemOf(failure) };

  const { testCommand, env, services, build } = recipe.settings;
  const inputs = [bench.tree.base.tree, testCommand, env, services, build, bench.limits];
  const noteName = `baseline-${digestOf([inputs, await describeProbes()])}`;
  // The host's tools can change unseen, and checks that the user names are asked about as they are now.
  const notes = image && !isGivenCheck && !bench.migration?.contract ? snapshot.notes : null;
  const kept = baselineSchema.safeParse(parseJsonObject((await notes?.get(noteName)) ?? '')).data;
  const baseline = kept ?? (await runOnBase(bench));
  const problem = baseline ? problemWith(baseline.run, bench, isGivenCheck) : NO_TEST_COMMAND;

  const showsNothing = !isGivenCheck && baseline && baseline.run.exitCode !== 0 && !hasPassingTest(baseline.run);
  if (failure && (problem || showsNothing)) return { image, baseline: null, problem: problemOf(failure) };
  if (problem) {
    // The install may have ended well without something, and the next one may get it.
    if (refusals.length > 0) await snapshot.forget();
    return { image, baseline, problem: { ...problem, message: [problem.message, ...refusals].join(' ') } };
  }
  if (!kept) await notes?.set(noteName, JSON.stringify(baseline));
  return { image, baseline, problem, ...(failure && { installWarning: failure.message }) };
}

function problemOf({ message, remedy, output }: InstallFailure): SetupProblem {
  return { code: 'setup_failed', message, remedy, output, isCertain: true };
}

function runOnBase({ installation, limits, onCommand, migration }: Workbench): Promise<Baseline | null> {
  const { settings, toolchain, project } = installation.recipe;
  const contract = migration?.contract;
  const mayHaveTests = !contract || project.paths.some((path) => holdsTests(path) && toolchain?.sourceFiles.test(path));
  return installation.lend([], async (sandbox) => {
    const own = settings.testCommand ?? (mayHaveTests ? await toolchain?.findTestCommand(project, sandbox) : null);
    const command = own ?? (contract && describeAdapter(contract.adapter));
    if (!command) return null;
    const run = await runChecks(sandbox, command, contract, { timeoutMs: limits.commandTimeoutMs });
    await onCommand('baseline', command, run);
    return { command, run };
  });
}

function problemWith(run: TestRun, { limits, migration }: Workbench, isGivenCheck: boolean): SetupProblem | null {
  if (migration?.contract && run.exitCode === CANNOT_CALL) {
    const message = `The adapter cannot be called: ${lastLines(run.output, 1000).split('\n').at(-1)}`;
    return {
      code: 'setup_failed',
      message,
      remedy: 'Name it as FILE:FUNCTION, or give a command.',
      output: '',
      isCertain: true,
    };
  }
  if (run.exitCode === null) {
    // A suite that used up its whole budget, test by test, is slow: related tests can stand in for it.
    const isOnlySlow = limits.commandTimeoutMs >= limits.suiteBudgetMs && hasPassingTest(run);
    return isGivenCheck || isOnlySlow ? null : timedOut(limits.commandTimeoutMs);
  }
  const problem = diagnoseSetup(run);
  return problem && (problem.isCertain || !isGivenCheck) ? { code: 'setup_failed', ...problem } : null;
}

export function timedOut(timeoutMs: number): SetupProblem {
  return {
    code: 'timeout',
    message: `The tests did not finish within ${timeoutMs / 1000} seconds, before any change.`,
    remedy: 'Set a quicker `test` command in .github/patchpilot.yml, or raise PATCHPILOT_COMMAND_TIMEOUT.',
    isCertain: true,
  };
}
