import { z } from 'zod';

export const commandResultSchema = z.object({
  /** `null` when the command was stopped for taking too long. A signal shows as 128 plus its number. */
  exitCode: z.int().nullable(),
  /** Standard output and error together, printable, and cut in the middle when long. */
  output: z.string(),
  durationMs: z.number(),
});
export type CommandResult = z.infer<typeof commandResultSchema>;

/** Stands for the file of a test whose report names none. */
export const UNKNOWN_FILE = '(tests)';
/** Stands for the file of the result that says whether the project builds. */
export const BUILD_CHECK = '(build)';

const testResultSchema = z.object({
  /** Unique within a run and the same in the next: `file::name` or just the file, with ` (2)` and so on after namesakes. */
  id: z.string(),
  /** From the root of the tree. */
  file: z.string(),
  /** With the names of its suites. Empty when the result stands for a whole file that did not load or finish. */
  name: z.string(),
  status: z.enum(['passed', 'failed', 'skipped']),
  failure: z
    .object({
      message: z.string(),
      /** The test's own file has a syntax error or uses an undefined variable, so the failure shows nothing. */
      isOwnMistake: z.boolean(),
    })
    .optional(),
});
export type TestResult = z.infer<typeof testResultSchema>;

export const testRunSchema = commandResultSchema.extend({
  /** `null` when no runner left a report, and the exit status is all that is known. */
  tests: z.array(testResultSchema).nullable(),
});
export type TestRun = z.infer<typeof testRunSchema>;

/** The base's own tests, run once before any change. */
export const baselineSchema = z.object({ command: z.string(), run: testRunSchema });

/** The results that are tests, and not the build's. */
export function testsIn({ tests }: TestRun): TestResult[] {
  return tests?.filter(({ file }) => file !== BUILD_CHECK) ?? [];
}

export const isTestIn = (file: string, id: string) => id === file || id.startsWith(`${file}::`);

export const hasPassingTest = (run: TestRun) => testsIn(run).some(({ status }) => status === 'passed');
