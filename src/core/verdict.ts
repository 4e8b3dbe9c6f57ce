import { z } from 'zod';
import { caseResultSchema } from './cases.js';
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
    'lint_failed',
    'audit_failed',
    'citation_failed',
    'setup_failed',
    'no_test_command',
    'timeout',
  ]),
  message: z.string(),
});
export type Reason = z.infer<typeof reasonSchema>;

/** Warnings that a patch may be gaming its test. They come from reading or guessing, so they never reject it. */
const SUSPICIONS = ['special_cased_input', 'test_aware_source', 'text_only_test', 'audit_disagrees'] as const;

const warningSchema = z.object({
  code: z.enum([
    'changed_expectation',
    'exit_code_only',
    'partial_suite',
    'no_existing_tests',
    'flaky_elsewhere',
    'untested_hunk',
    'surviving_mutant',
    ...SUSPICIONS,
  ]),
  message: z.string(),
});
export type Warning = z.infer<typeof warningSchema>;

export function isSuspicion({ code }: { code: string }): boolean {
  return SUSPICIONS.some((suspicion) => suspicion === code);
}

/** What a test did over all the runs on one tree. `mixed`: not the same every time. */
const fateSchema = z.enum(['passed', 'failed', 'skipped', 'absent', 'mixed']);
export type Fate = z.infer<typeof fateSchema>;

export const testFatesSchema = z.object({
  test: z.string(),
  baseline: fateSchema,
  before: fateSchema,
  after: fateSchema,
});

const tallySchema = z.object({ passed: z.int(), of: z.int() });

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
  tests: z.array(testFatesSchema),
  /** In a monorepo, the folders of the packages that were tested, if others were left out. */
  packages: z.array(z.string()).optional(),
  /** The lint commands that the patch passes. */
  linted: z.array(z.string()),
  /** Tests that the patch's author never saw: the user's, and those of a second conversation. */
  audit: tallySchema.nullable(),
  secondOpinion: tallySchema.nullable(),
  /** What each of a migration's cases gave with the patch. */
  cases: z.array(caseResultSchema).optional(),
  /** `tried` falls short of `made` when the time ran out. */
  mutants: z.object({ made: z.int(), tried: z.int(), survived: z.int() }).nullable(),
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
  /** What an install printed, where that is what failed. */
  output: z.string().optional(),
});
export type SetupProblem = z.infer<typeof setupProblemSchema>;
