import { isUint8Array } from 'node:util/types';
import { z } from 'zod';
import { PatchPilotError } from '../core/errors.js';
import { SANDBOX_NAMES } from '../runtime/settings/settings.js';
import type { CommonOptions } from './api.js';

const MAX_ISSUE_MB = 1;
const MAX_PATCH_MB = 100;

const text = z.string({ error: 'must be text' }).regex(/\S/, { error: 'is empty' });
const flag = z.boolean({ error: 'must be true or false' });
const fitsIn = (mb: number) => (content: string | Uint8Array) => Buffer.byteLength(content) <= mb * 2 ** 20;

const common = {
  repo: text.default('.'),
  testCommand: text.optional(),
  sandbox: z.enum(SANDBOX_NAMES, { error: `must be one of ${SANDBOX_NAMES.join(', ')}` }).optional(),
  image: text.optional(),
  // `process.env` is no plain object, which a record would have to be.
  env: z
    .custom<NonNullable<CommonOptions['env']>>(
      (env) => env === Object(env) && Object.values(env as object).every((value) => typeof (value ?? '') === 'string'),
      { error: 'must hold only text' },
    )
    .optional(),
  signal: z.instanceof(AbortSignal, { error: 'must be an AbortSignal' }).optional(),
  onEvent: z
    .custom<NonNullable<CommonOptions['onEvent']>>((value) => typeof value === 'function', {
      error: 'must be a function',
    })
    .optional(),
};

export const runOptions = z.strictObject({
  ...common,
  issue: text
    .refine(fitsIn(MAX_ISSUE_MB), { error: `is larger than ${MAX_ISSUE_MB} MB` })
    .refine((issue) => !/^\S+\.(md|markdown|txt)$/i.test(issue), {
      error: "must be the issue's text, not a file's name",
    }),
  hint: z.string({ error: 'must be text' }).optional(),
  llmRepair: flag.default(true),
  write: flag.default(false),
});

export const verifyOptions = z.strictObject({
  ...common,
  patch: z
    .custom<string | Uint8Array>((patch) => typeof patch === 'string' || isUint8Array(patch), {
      error: 'must be text or bytes',
    })
    .refine(fitsIn(MAX_PATCH_MB), { error: `is larger than ${MAX_PATCH_MB} MB` })
    .optional(),
  base: text.optional(),
  head: text.optional(),
});

export const wrongOptions = (message: string) =>
  new PatchPilotError('usage', message, "The package's types describe each option.");

/** Callers in JavaScript have no compiler to tell them, and a mistyped `sandbox` or `write` must not pass unseen. */
export function parseOptions<T>(schema: z.ZodType<T>, options: unknown): T {
  const { success, data, error } = schema.safeParse(options);
  if (success) return data;
  const problems = error.issues.map((issue) => {
    if (issue.code === 'unrecognized_keys') return `There is no option named ${issue.keys.join(' or ')}.`;
    return issue.path.length > 0
      ? `The option ${issue.path.join('.')} ${issue.message}.`
      : 'The options must be an object.';
  });
  throw wrongOptions(problems.join(' '));
}
