import { z } from 'zod';
import type { Patch } from './patch.js';

const reasonSchema = z.object({
  code: z.enum([
    'patch_invalid',
    'protected_path',
    'no_failing_test',
    'wrong_failure',
    'still_failing',
    'regression',
    'test_weakened',
    'tests_missing',
    'flaky',
    'setup_failed',
    'no_test_command',
    'timeout',
  ]),
  message: z.string(),
});
export type Reason = z.infer<typeof reasonSchema>;

const warningSchema = z.object({
  code: z.enum(['changed_expectation', 'exit_code_only', 'no_existing_tests', 'flaky_elsewhere']),
  message: z.string(),
});
export type Warning = z.infer<typeof warningSchema>;

export const verdictSchema = z.object({
  verdict: z.enum(['verified', 'rejected', 'inconclusive']),
  /** Ties the verdict to one patch; see `hashPatch`. */
  patchHash: z.string(),
  reasons: z.array(reasonSchema),
  warnings: z.array(warningSchema),
  failToPass: z.array(z.string()),
  passToFail: z.array(z.string()),
  /** The tests that fail before the fix as a reproduction should, whatever they do after it, and what they print. */
  reproduces: z.array(z.string()),
  outputBefore: z.string(),
  /** What refutes the patch; empty if nothing does. */
  outputAfter: z.string(),
  /** The tests after the fix; `null` if they were not run, or not read one by one. */
  suite: z.object({ passed: z.int(), skipped: z.int(), alreadyFailing: z.array(z.string()) }).nullable(),
});
export type Verdict = z.infer<typeof verdictSchema>;

export const confidenceSchema = z.object({ score: z.number(), reasons: z.array(z.string()) });
export type Confidence = z.infer<typeof confidenceSchema>;

declare const proved: unique symbol;
/** Only `verify/` makes one, and publishing takes nothing else. */
export type VerifiedPatch = Patch & { readonly [proved]: true };

/** Why the tests cannot run at all. An uncertain problem may turn out to be the bug itself. */
export const setupProblemSchema = z.object({
  code: reasonSchema.shape.code.extract(['setup_failed', 'no_test_command', 'timeout']),
  message: z.string(),
  remedy: z.string(),
  isCertain: z.boolean(),
});
export type SetupProblem = z.infer<typeof setupProblemSchema>;
