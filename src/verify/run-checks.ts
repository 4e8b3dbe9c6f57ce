import { type Contract, describeAdapter } from '../core/cases.js';
import { MAX_CASES_BYTES } from '../core/cases-file.js';
import type { Folder, Sandbox } from '../core/ports/sandbox.js';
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
  const callAdapter = () =>
    withoutFile(sandbox.workspace, contract.file, () =>
      runCases(sandbox, contract.adapter, contract.cases, options.timeoutMs),
    );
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

/** The file of cases holds the answers. It is put back, since the repository's own tests may read it. */
async function withoutFile<T>(workspace: Folder, path: string | null, work: () => Promise<T>): Promise<T> {
  const file = path === null ? null : await workspace.read(path, MAX_CASES_BYTES);
  if (path === null || !file?.bytes) return work();
  await workspace.write([{ path, after: null }]);
  const result = await work();
  await workspace.write([{ path, after: { mode: file.mode, bytes: file.bytes } }]);
  return result;
}
