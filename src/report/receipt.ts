import { createHash } from 'node:crypto';
import { z } from 'zod';
import { diffText } from '../core/diff.js';
import { PatchPilotError } from '../core/errors.js';
import { provedCandidate } from '../core/findings.js';
import { hashPatch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import { BUILD_CHOICES } from '../core/task.js';
import { decodeText } from '../core/text.js';
import { testFatesSchema } from '../core/verdict.js';
import { migrationRecordOf, migrationRecordSchema } from './migration-receipt.js';

/** 2 adds `migration`. A receipt without that is still written as 1, which earlier releases can replay. */
const RECEIPT_VERSION = 2;
const MAX_TEST_DIFFERENCES = 20;

const receiptSchema = z.object({
  version: z.literal([1, RECEIPT_VERSION]),
  verdict: z.string(),
  reasons: z.array(z.string()),
  warnings: z.array(z.string()),
  base: z.object({ tree: z.string(), commit: z.string().nullable() }),
  /** `undo` finds the base again in a folder to which the patch has been applied. */
  patch: z.object({ sha256: z.string(), diff: z.string(), undo: z.string() }),
  image: z.object({ name: z.string(), id: z.string() }).nullable(),
  commands: z.object({
    test: z.string(),
    isGivenCheck: z.boolean(),
    lint: z.array(z.string()),
    setup: z.array(z.string()).optional(),
    build: z.enum(BUILD_CHOICES).optional(),
  }),
  audit: z.object({ sha256: z.string() }).nullable(),
  migration: migrationRecordSchema.optional(),
  tests: z.array(testFatesSchema),
  /** Of all the fields above. It shows a change; it is no signature. */
  sha256: z.string(),
});
export type Receipt = z.infer<typeof receiptSchema>;

export interface Difference {
  subject: 'receipt' | 'base' | 'patch' | 'image' | 'commands' | 'audit' | 'verdict' | 'test';
  message: string;
}

/** Parsing puts the fields in one order, so the digest does not depend on how the file was saved. */
function digestOf(receipt: Receipt): string {
  const { sha256, ...fields } = receiptSchema.parse(receipt);
  return createHash('sha256').update(JSON.stringify(fields)).digest('hex');
}

/** Binds the run's proof. `null` if no tests were run on the patch that it stands behind, or was given. */
export function receiptOf(state: RunState): Receipt | null {
  const { task } = state.started;
  const fix = task.goal === 'verify' ? state.candidates[0] : provedCandidate(state);
  const { baseline, image = null, setup } = state.prepared ?? {};
  if (!fix?.verdict || !baseline || fix.verdict.tests.length === 0) return null;
  const { patch, verdict } = fix;
  const migration = migrationRecordOf(state, fix);
  const undo = patch.map(({ path, before, after }) => ({ path, before: after, after: before }));
  const codesOf = (findings: readonly { code: string }[]) => [...new Set(findings.map(({ code }) => code))];
  const receipt: Receipt = {
    version: migration ? RECEIPT_VERSION : 1,
    verdict: verdict.verdict,
    reasons: codesOf(verdict.reasons),
    warnings: codesOf(verdict.warnings),
    base: { tree: task.base.tree, commit: task.base.commit },
    patch: { sha256: hashPatch(patch), diff: diffText(patch), undo: diffText(undo) },
    image,
    commands: {
      test: baseline.command,
      isGivenCheck: task.givenCheck !== null,
      lint: verdict.linted,
      ...(setup && { setup: setup.commands ?? undefined, build: setup.build }),
    },
    audit: task.auditHash === null ? null : { sha256: task.auditHash },
    ...(migration && { migration }),
    tests: verdict.tests.toSorted((a, b) => (a.test < b.test ? -1 : 1)),
    sha256: '',
  };
  return { ...receipt, sha256: digestOf(receipt) };
}

export function serializeReceipt(receipt: Receipt): string {
  return `${JSON.stringify(receipt, null, 2)}\n`;
}

export function parseReceipt(bytes: Buffer): Receipt {
  const refuse = (problem: string, remedy = "Pass the receipt.json of a run's trace folder.") =>
    new PatchPilotError('usage', `The receipt ${problem}.`, remedy);
  let data: { version?: unknown } | null;
  try {
    data = JSON.parse(decodeText(bytes));
  } catch {
    throw refuse('is not JSON');
  }
  if (Number(data?.version) > RECEIPT_VERSION)
    throw refuse(`has version ${Number(data?.version)}, which is newer than this PatchPilot`, 'Upgrade PatchPilot.');
  const result = receiptSchema.safeParse(data);
  if (!result.success) throw refuse(`has no valid \`${result.error.issues[0]?.path.join('.') || 'version'}\``);
  return result.data;
}

/** How a replay departs from the receipt. Warnings are left out: they depend on time budgets and on a model. */
export function compareReceipts(recorded: Receipt, replay: RunState): Difference[] {
  const { task } = replay.started;
  const again = receiptOf(replay);
  const { verdict, patch = [] } = replay.candidates[0] ?? {};
  const differs = (
    subject: Difference['subject'],
    name: string,
    then: string,
    now: string | undefined,
    advice = '',
  ): Difference[] =>
    now === undefined || then === now ? [] : [{ subject, message: `${name} was ${then}, and is now ${now}.${advice}` }];
  const imageOf = ({ image }: Receipt) => image?.id ?? 'none (the local sandbox)';
  const commandsOf = ({ commands }: Receipt) =>
    [commands.test, ...commands.lint].map((command) => `\`${command}\``).join(', ');
  const setupOf = (commands?: readonly string[] | null) =>
    commands?.map((command) => `\`${command}\``).join(', ') ?? 'automatic';
  const verdictOf = (name: string, codes: readonly string[]) => [name, ...new Set(codes)].join(' ');

  return [
    ...(digestOf(recorded) === recorded.sha256
      ? []
      : [{ subject: 'receipt' as const, message: 'The receipt was changed after it was written.' }]),
    ...differs(
      'base',
      'The base tree',
      recorded.base.tree,
      task.base.tree,
      recorded.base.commit ? ` Add --base ${recorded.base.commit}.` : ' A file has been changed, added or removed.',
    ),
    ...differs('patch', "The patch's hash", recorded.patch.sha256, patch.length > 0 ? hashPatch(patch) : undefined),
    ...differs('image', 'The image', imageOf(recorded), again ? imageOf(again) : undefined),
    ...differs('commands', 'What ran', commandsOf(recorded), again ? commandsOf(again) : undefined),
    ...differs(
      'commands',
      'The set-up',
      setupOf(recorded.commands.setup),
      setupOf(replay.prepared?.setup?.commands),
      ' If you trust those commands, pass each with --setup-command.',
    ),
    ...differs(
      'audit',
      'The audit',
      recorded.audit?.sha256 ?? 'none',
      task.auditHash ?? 'none',
      recorded.audit ? ' Pass the same --audit.' : ' Leave --audit out.',
    ),
    ...differs(
      'verdict',
      'The verdict',
      verdictOf(recorded.verdict, recorded.reasons),
      verdictOf(verdict?.verdict ?? 'inconclusive', verdict?.reasons.map(({ code }) => code) ?? []),
    ),
    ...(again ? compareTests(recorded, again) : []),
  ];
}

function compareTests(recorded: Receipt, again: Receipt): Difference[] {
  const [then, now] = [recorded, again].map(
    ({ tests }) => new Map(tests.map(({ test, baseline, before, after }) => [test, `${baseline}/${before}/${after}`])),
  );
  const changed = [...new Set([...recorded.tests, ...again.tests].map(({ test }) => test))].filter(
    (test) => then?.get(test) !== now?.get(test),
  );
  const messages = changed
    .slice(0, MAX_TEST_DIFFERENCES)
    .map(
      (test) =>
        `\`${test}\` (baseline/before/after) was ${then?.get(test) ?? 'unknown'}, and is now ${now?.get(test) ?? 'unknown'}.`,
    );
  if (changed.length > messages.length) messages.push(`${changed.length - messages.length} more tests differ.`);
  return messages.map((message) => ({ subject: 'test', message }));
}
