import { posix } from 'node:path';
import { compileFailure } from './compile-errors.js';
import {
  buildResult,
  type Finding,
  failedFile,
  type ReadingContext,
  type Runner,
  splitHeader,
  unfinished,
} from './runner.js';

/** Builds, and tests that are whole programs. Each report is one step: its kind, its exit status and its file. */
export const testPrograms: Runner = {
  name: 'programs',
  probes: ['test-programs.sh', 'wrap/cmake.sh'],
  programs: ['cmake'],
  read: (reports, context) => (reports.length > 0 ? reports.flatMap((report) => readStep(report, context)) : null),
};

/**
 * The command for a project with no test framework.
 * @param build the project's own build command, where it has one
 */
export function testProgramsCommand(language: 'c' | 'java', build = ''): string {
  return `sh "$PATCHPILOT_PROBES/test-programs.sh" ${language} ${build}`.trimEnd();
}

function readStep(report: string, { clean }: ReadingContext): Finding[] {
  const { fields, body } = splitHeader(report);
  const [kind, status, file = ''] = fields;
  const failure = status === '0' ? null : status ? compileFailure(clean(body)) : unfinished();
  if (kind === 'build') return [buildResult(failure)];
  if (kind === 'compile') return failure ? [failedFile(file, failure)] : [];
  if (kind !== 'run') return [];

  const place = { file, titles: [posix.parse(file).name] };
  if (!failure) return [{ ...place, status: 'passed' }];
  const message = status ? `${body.trimEnd()}\nThe program exited with status ${status}.` : failure.message;
  return [{ ...place, status: 'failed', failure: { message, isOwnMistake: false } }];
}
