import { z } from 'zod';
import type { Patch } from '../patch.js';
import type { VerifiedPatch } from '../verdict.js';

export const publicationSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('pull_request'),
    number: z.int(),
    url: z.string(),
    branch: z.string(),
    commit: z.string(),
    wasOpen: z.boolean(),
  }),
  /** The open pull request holds a person's commits, so it was left alone. */
  z.object({ kind: z.literal('withheld'), number: z.int(), url: z.string() }),
  z.object({ kind: z.literal('folder'), isWritten: z.boolean() }),
]);
export type Publication = z.infer<typeof publicationSchema>;

/** The evidence, as a check on a commit. */
export interface CheckReport {
  conclusion: 'success' | 'neutral' | 'failure';
  title: string;
  summary: string;
  details: string;
}

export interface Proposal {
  patch: VerifiedPatch;
  title: string;
  /** It names the commit, which only the publisher can make. */
  body(commit: string): string;
  commitMessage: string;
  isDraft: boolean;
  check(commit: string): CheckReport;
}

/** Hands a proved fix to people. Safe to repeat: a resumed run may call it again. */
export type Publisher = (proposal: Proposal, signal: AbortSignal) => Promise<Publication>;

/** Asks a person whether a proved fix, or a test that was seen to fail, may be written to their files. */
export type Approver = (patch: Patch, signal: AbortSignal) => Promise<boolean>;

/** Asks a person whether the agent may make an edit in its own copy. The words of a refusal go to the model. */
export type EditApprover = (
  edit: Patch,
  signal: AbortSignal,
) => Promise<{ kind: 'approved' } | { kind: 'refused'; words: string }>;
