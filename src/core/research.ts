import { createHash } from 'node:crypto';
import { z } from 'zod';

/** What the code is to be moved to. These words may enter a search query, so there is no room in them for more. */
export const subjectSchema = z.object({
  /** A vendor, such as `stripe`, or a package as its registry spells it. */
  vendor: z.string().regex(/^@?\w[\w./:-]{0,199}$/),
  version: z.string().regex(/^\w[\w.+-]{0,63}$/),
  /** The version that the code was written for, where that is known. */
  fromVersion: z.string().optional(),
});
export type Subject = z.infer<typeof subjectSchema>;

export const sourceSchema = z.object({
  /** A page's URL after redirects, or a path in an installed package. Citations name a source by it. */
  address: z.string(),
  title: z.string(),
  /** What a reader sees. Of a changelog, only the releases in question. */
  text: z.string(),
  /** Of `text`. */
  sha256: z.string(),
  /** `vendored`: the repository itself holds the package's file, so whoever can commit may have written it. */
  origin: z.enum(['fetched', 'changelog', 'vendored', 'bundled']),
});
export type Source = z.infer<typeof sourceSchema>;

export function toSource({ address, title, text, origin }: Omit<Source, 'sha256'>): Source {
  return { address, title, text, sha256: createHash('sha256').update(text).digest('hex'), origin };
}

const passedOverSchema = z.object({
  address: z.string(),
  code: z.enum([
    'unofficial',
    'redirected',
    'private_address',
    'unreachable',
    'too_large',
    'too_slow',
    'unreadable',
    'wrong_version',
  ]),
  /** Completes "It was passed over, because ...". */
  reason: z.string(),
});
/** A lead that did not become a source. */
export type PassedOver = z.infer<typeof passedOverSchema>;

export const citationSchema = z.object({
  /** The address of a source. */
  source: z.string(),
  quote: z.string(),
});
export type Citation = z.infer<typeof citationSchema>;

const effortSchema = z.object({
  /** As they were sent. */
  queries: z.array(z.string()),
  passedOver: z.array(passedOverSchema),
});

export const researchSchema = z.discriminatedUnion('kind', [
  effortSchema.extend({
    kind: z.literal('evidence'),
    sources: z.array(sourceSchema).min(1),
    /** The search failed or its quota was spent, but other leads gave evidence. */
    searchProblem: z.string().optional(),
  }),
  effortSchema.extend({
    kind: z.enum(['no_evidence', 'search_failed', 'quota_spent']),
    message: z.string(),
    remedy: z.string(),
  }),
]);
export type Research = z.infer<typeof researchSchema>;

export const sourcesOf = (research: Research | null | undefined): Source[] =>
  research?.kind === 'evidence' ? research.sources : [];
