import type { EventOf } from '../core/events.js';
import type { TestRun } from '../core/test-run.js';
import type { SetupProblem } from '../core/verdict.js';
import { diagnoseSetup, findTestCommand, type Toolchain } from '../toolchains/index.js';
import { runTests } from '../toolchains/run-tests.js';
import { type Workbench, withSandbox } from './workbench.js';

export interface Baseline {
  command: string;
  run: TestRun;
  /** The run has been cut down to some of its files. */
  isPartial?: boolean;
}

export interface TestChoice {
  toolchain: Toolchain | null;
  /** From the user or the repository's configuration; `null` leaves it to the toolchain. */
  command: string | null;
  /** The user expects this command to fail, so a hang or a missing module may be the bug itself. */
  isGivenCheck: boolean;
}

const NO_TEST_COMMAND: SetupProblem = {
  code: 'no_test_command',
  message: 'PatchPilot found no way to run tests in this repository. It recognises Node and Python projects.',
  remedy: 'Set `test` (and `image`, if the tests need more than a shell) in .github/patchpilot.yml.',
  isCertain: true,
};

/** Runs the base's own tests once, and says so if they cannot run at all. */
export function measureBaseline(
  bench: Workbench,
  choice: TestChoice,
): Promise<Pick<EventOf<'prepared'>, 'baseline' | 'problem'>> {
  return withSandbox(bench.snapshot, [], async (sandbox) => {
    const command =
      choice.command ?? (choice.toolchain && (await findTestCommand(choice.toolchain, bench.tree, sandbox)));
    if (!command) return { baseline: null, problem: NO_TEST_COMMAND };
    const run = await runTests(sandbox, command, { timeoutMs: bench.limits.commandTimeoutMs });
    await bench.onCommand('baseline', command, run);
    return { baseline: { command, run }, problem: problemWith(run, choice, bench.limits.commandTimeoutMs) };
  });
}

function problemWith(run: TestRun, { isGivenCheck }: TestChoice, timeoutMs: number): SetupProblem | null {
  if (run.exitCode === null) {
    if (isGivenCheck) return null;
    return {
      code: 'timeout',
      message: `The tests did not finish within ${timeoutMs / 1000} seconds, before any change.`,
      remedy: 'Set a quicker `test` command in .github/patchpilot.yml, or raise PATCHPILOT_COMMAND_TIMEOUT.',
      isCertain: true,
    };
  }
  const problem = diagnoseSetup(run);
  return problem && (problem.isCertain || !isGivenCheck) ? { code: 'setup_failed', ...problem } : null;
}
