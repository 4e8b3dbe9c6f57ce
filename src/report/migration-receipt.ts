import { z } from 'zod';
import { contractSchema, hashCases } from '../core/cases.js';
import { diffText } from '../core/diff.js';
import { upgradeSchema } from '../core/migration.js';
import type { BaseTree } from '../core/ports/source.js';
import { citationSchema, sourceSchema, sourcesOf, subjectSchema } from '../core/research.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate, Migration } from '../core/task.js';
import { citationsOf } from './migration.js';

/** The part of a receipt that binds a migration's cases and sources. It holds all that a replay needs of them. */
export const migrationRecordSchema = z.object({
  subject: subjectSchema,
  /** `null` where the agent found the migration, and an ordinary proof held it. */
  terms: z
    .object({
      cases: contractSchema.extend({ sha256: z.string() }).nullable(),
      upgrade: upgradeSchema.omit({ patch: true }).extend({ diff: z.string() }).nullable(),
    })
    .nullable(),
  sources: z.array(sourceSchema.pick({ address: true, origin: true, sha256: true })),
  citations: z.array(citationSchema),
});
export type MigrationRecord = z.infer<typeof migrationRecordSchema>;

export function migrationRecordOf(state: RunState, fix: Candidate): MigrationRecord | undefined {
  const { subject, upgrade, research, started } = state;
  if (!subject) return undefined;
  const { migration } = started.task;
  const terms = migration && {
    cases: migration.contract && { ...migration.contract, sha256: hashCases(migration.contract.cases) },
    upgrade: upgrade && {
      from: upgrade.from,
      to: upgrade.to,
      failedBefore: upgrade.failedBefore,
      diff: diffText(upgrade.patch),
    },
  };
  return {
    subject,
    terms: terms ?? null,
    sources: sourcesOf(research).map(({ address, origin, sha256 }) => ({ address, origin, sha256 })),
    citations: citationsOf(state, fix),
  };
}

/** What holds a replay to the same terms. Throws `patch_invalid` if the upgrade does not apply to this tree. */
export async function migrationToReplay(
  { subject, terms }: MigrationRecord,
  tree: BaseTree,
): Promise<Migration | undefined> {
  if (!terms) return undefined;
  const upgrade = terms.upgrade && { ...terms.upgrade, patch: await tree.applyDiff(Buffer.from(terms.upgrade.diff)) };
  return { subject, urls: [], contract: terms.cases, upgrade: upgrade ?? undefined };
}
