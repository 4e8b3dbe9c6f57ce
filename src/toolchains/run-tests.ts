import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { CASES_FILE } from '../core/cases.js';
import { isWithin } from '../core/paths.js';
import type { Folder, Sandbox } from '../core/ports/sandbox.js';
import type { TestRun } from '../core/test-run.js';
import { BUILD_CHECK, UNKNOWN_FILE } from '../core/test-run.js';
import { installProbes } from './probes.js';
import { readReports } from './read-reports.js';
import type { Report } from './runners/runner.js';

/** For all the reports of one run; some hundreds of thousands of tests. */
const MAX_REPORT_BYTES = 128 * 1024 * 1024;

interface TestOptions {
  timeoutMs: number;
  /** The test files that are wanted. A runner may run others too, but their results are left out. */
  only?: readonly string[];
  /** Called as the command is handed to the sandbox. */
  onStart?(): void;
}

/** For each sandbox's scratch, a folder in it whose probes were at work in the last run. */
const workingProbes = new WeakMap<Folder, string>();

/**
 * Runs any shell command, and reads test by test what the known runners under it did. The command is neither
 * parsed nor changed: every runner's probe is switched on through the environment, and writes to a folder that is
 * new for this call, so neither printed text nor an earlier run's report can become a result. Where no known runner
 * reports, JUnit XML or TAP from this very run is read instead.
 */
export async function runTests(
  sandbox: Sandbox,
  command: string,
  { timeoutMs, only, onStart }: TestOptions,
): Promise<TestRun & { hidesFailure?: boolean }> {
  const folder = `tests-${randomBytes(6).toString('hex')}`;
  const { scratch, workspace } = sandbox;
  const earlier = workingProbes.get(scratch);
  const activation = await installProbes(scratch, folder, {
    earlier,
    only: only?.map((file) => `${workspace.path}/${file}`),
  });
  onStart?.();
  // In a subshell, the command's own `exec`, `cd` or `trap` cannot keep its reports from being gathered.
  const result = await sandbox.exec(`${activation}; (:; ${command}\n)`, { timeoutMs });
  const reports = await collectReports(scratch, `${folder}/reports`);
  if (reports.length > 0) workingProbes.set(scratch, earlier ?? folder);
  else workingProbes.delete(scratch);
  const tests = readReports(reports, { ...result, workspace: workspace.path });
  if (!only) return { ...result, tests };
  const hidesFailure = result.exitCode !== 0 && tests?.every(({ status }) => status !== 'failed');
  return { ...narrowedTo(only, { ...result, tests }), ...(hidesFailure && { hidesFailure }) };
}

/** The run as if it had held only these files. A result with no file may concern any of them, so it stays. */
export function narrowedTo(files: readonly string[], run: TestRun): TestRun {
  const wanted = new Set([...files, UNKNOWN_FILE, BUILD_CHECK, CASES_FILE]);
  const tests = run.tests?.filter(({ file }) => wanted.has(file)) ?? null;
  // What is left out must not decide the exit status: neither another file's failure, nor a coverage threshold.
  const hasFailure = tests?.some(({ status }) => status === 'failed');
  const exitCode = run.exitCode === null || !tests ? run.exitCode : Number(hasFailure);
  return { ...run, tests, exitCode };
}

async function collectReports(scratch: Folder, folder: string): Promise<Report[]> {
  const reports: Report[] = [];
  let bytesLeft = MAX_REPORT_BYTES;
  const skipFolder = (path: string) => !isWithin(folder, path);
  const skipFile = (path: string) => !isWithin(path, folder);
  for await (const { path, bytes } of scratch.scan({ maxBytes: MAX_REPORT_BYTES, skipFolder, skipFile })) {
    if (!bytes || bytes.length > bytesLeft) continue;
    bytesLeft -= bytes.length;
    reports.push({ name: posix.basename(path), text: bytes.toString() });
  }
  return reports;
}
