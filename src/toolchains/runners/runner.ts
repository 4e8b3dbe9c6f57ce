import type { z } from 'zod';
import { BUILD_CHECK, type TestResult } from '../../core/test-run.js';
import { parseJsonObject } from '../documents.js';

/** What one process wrote. Its name starts with the runner's and a dot, and sorts in the order of writing. */
export interface Report {
  name: string;
  text: string;
}

/** A value to add to an environment variable. */
export interface Switch {
  variable: string;
  separator: string;
  value: string;
}

export type Failure = NonNullable<TestResult['failure']>;

export interface Finding {
  /** Absolute, as the runner saw it, or from the root of the tree. */
  file: string;
  /** From the outermost suite to the test; none for a whole file. */
  titles: string[];
  status: TestResult['status'];
  failure?: Failure;
}

export interface ReadingContext {
  /** Removes colour, and makes paths relative to the workspace. */
  clean(text: string): string;
  /** What the command printed. It may explain an empty report, but is never a source of results. */
  output: string;
  /** As in `CommandResult`. */
  exitCode: number | null;
}

export interface Runner {
  readonly name: string;
  /** Files of `assets/probes/`. One named `wrap/<program>.sh` is sourced by that program's shim, with its arguments. */
  readonly probes: readonly string[];
  /** Given the folder that the probes were copied to. */
  switchOn?(folder: string): Switch;
  /** Programs that start the runner. Each gets a shim on PATH, which also restores switches that a command has replaced. */
  readonly programs: readonly string[];
  /** Takes this runner's reports, oldest first. `null` if they do not show that it ran. */
  read(reports: readonly string[], context: ReadingContext): Finding[] | null;
}

/** Skips what it cannot read: a killed process leaves half a line, and tests can write anything anywhere. */
export function parseRecords<T>(report: string, schema: z.ZodType<T>): T[] {
  return report.split('\n').flatMap((line) => {
    const record = line.startsWith('{') ? schema.safeParse(parseJsonObject(line)) : null;
    return record?.success ? [record.data] : [];
  });
}

export function failedFile(file: string, failure: Failure): Finding {
  return { file, titles: [], status: 'failed', failure };
}

/** For a file that hung, or whose process ended under it. */
export function unfinished(runningTest?: string): Failure {
  const where = runningTest ? ` while "${runningTest}" was running` : '';
  return { message: `The file did not finish: its process hung, crashed or exited${where}.`, isOwnMistake: false };
}

/** A build as a check of its own. Where it fails, no test can be expected to have a result. */
export function buildResult(failure: Failure | null): Finding {
  return failure ? failedFile(BUILD_CHECK, failure) : { file: BUILD_CHECK, titles: [], status: 'passed' };
}

/** A probe written in shell cannot make JSON. Its reports start with one line of fields, separated by tabs. */
export function splitHeader(report: string): { fields: string[]; body: string } {
  const [header = ''] = report.split('\n', 1);
  return { fields: header.split('\t'), body: report.slice(header.length + 1) };
}
