import { z } from 'zod';
import { contractSchema } from './cases.js';
import { patchSchema } from './patch.js';
import { type Subject, subjectSchema } from './research.js';

/** A dependency's move to its new version. It lies under every tree of the proof, and is part of every candidate. */
export const upgradeSchema = z.object({
  from: z.string(),
  to: z.string(),
  /** Of the manifests and lock files. */
  patch: patchSchema,
  /** Tests that fail with the old version too, and so need not be mended. */
  failedBefore: z.array(z.string()),
});
export type Upgrade = z.infer<typeof upgradeSchema>;

export const migrationSchema = z.object({
  subject: subjectSchema,
  /** Pages that the user names, beside those that the issue links to. */
  urls: z.array(z.string()),
  /** `null`: the repository's tests are the protected cases. */
  contract: contractSchema.nullable(),
  /** The code is only checked as it stands. */
  isAuditOnly: z.boolean().optional(),
  /** For a patch that is proved again: the upgrade that it holds. */
  upgrade: upgradeSchema.optional(),
});

export const describeSubject = ({ vendor, version }: Subject) => `${vendor} ${version}`;
