import { createHash } from 'node:crypto';
import { z } from 'zod';

/** Stands for the file of a test that is a protected case. */
export const CASES_FILE = '(cases)';

/** Values are JSON text, which keeps the digits of a number too long for JavaScript. */
export const caseSchema = z.object({
  /** Unique among its cases. */
  name: z.string(),
  input: z.string(),
  /** `null`: the adapter must refuse the input. */
  expected: z.string().nullable(),
  /** Words that the refusal must hold. */
  error: z.string().optional(),
});
export type Case = z.infer<typeof caseSchema>;

export function hashCases(cases: readonly Case[]): string {
  const fields = cases.map(({ name, input, expected, error }) => [name, input, expected, error]);
  return createHash('sha256').update(JSON.stringify(fields)).digest('hex');
}

const adapterSchema = z.union([
  /** A function of one argument, in Python, JavaScript or TypeScript. */
  z.object({ path: z.string(), name: z.string() }),
  /** Reads one JSON value, and prints one. */
  z.object({ command: z.string() }),
]);
export type Adapter = z.infer<typeof adapterSchema>;

export const describeAdapter = (adapter: Adapter) =>
  'command' in adapter ? adapter.command : `${adapter.path}:${adapter.name}`;

/** What the application's code must go on returning. */
export const contractSchema = z.object({
  adapter: adapterSchema,
  cases: z.array(caseSchema),
  /** Where the cases are kept, if that is inside the repository. */
  file: z.string().nullable(),
});
export type Contract = z.infer<typeof contractSchema>;

export const caseResultSchema = z.object({
  name: z.string(),
  kind: z.enum(['protected', 'audit']),
  passed: z.boolean(),
  /** For people. That of an audit case, like its name, never reaches a model. */
  failure: z.string().optional(),
});
export type CaseResult = z.infer<typeof caseResultSchema>;
