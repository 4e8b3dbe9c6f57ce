import { type Contract, describeAdapter } from '../core/cases.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import { runTests } from '../toolchains/run-tests.js';
import { withCommandAsTest } from './phase.js';
import { runCases } from './run-cases.js';

/**
 * The test command and a migration's protected cases, as one run, so that the whole proof holds for both. Where the
 * repository has no tests, the adapter's name stands for the command.
 */
export async function runChecks(
  sandbox: Sandbox,
  command: string,
  contract: Contract | null | undefined,
  options: Parameters<typeof runTests>[2],
): ReturnType<typeof runTests> {
  if (!contract) return runTests(sandbox, command, options);
  const callAdapter = () => runCases(sandbox, contract.adapter, contract.cases, options.timeoutMs);
  if (command === describeAdapter(contract.adapter)) return callAdapter();

  const suite = await runTests(sandbox, command, options);
  const cases = await callAdapter();
  const hasHung = suite.exitCode === null || cases.exitCode === null;
  return {
    ...suite,
    exitCode: hasHung ? null : cases.exitCode || suite.exitCode,
    output: [suite.output, cases.output].filter(Boolean).join('\n'),
    durationMs: suite.durationMs + cases.durationMs,
    tests: [...(suite.tests ?? withCommandAsTest(suite, command).tests ?? []), ...cases.tests],
  };
}
