import { z } from 'zod';
import { migrationSchema } from './migration.js';
import { patchSchema } from './patch.js';
import { baseSchema } from './ports/source.js';
import { citationSchema, sourceSchema } from './research.js';
import { amendmentSchema, revisionSchema } from './revision.js';
import { verdictSchema } from './verdict.js';

export const imageSchema = z.object({
  /** By its bytes, whatever its name says. */
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  base64: z.string(),
});
export type Image = z.infer<typeof imageSchema>;

const issueSchema = z.object({
  /** `null` when the issue is a file or plain words. */
  number: z.int().nullable(),
  title: z.string(),
  body: z.string(),
  comments: z.array(z.object({ author: z.string(), body: z.string() })),
  /** Its screenshots, in the order in which they stand. */
  images: z.array(imageSchema).optional(),
  /** One sentence for each screenshot that could not be had. */
  missingImages: z.array(z.string()).optional(),
});
export type Issue = z.infer<typeof issueSchema>;

export const candidateSchema = z.object({
  source: z.enum(['issue', 'earlier_run', 'given', 'search', 'model', 'bundled']),
  /** The hypothesis: what is wrong, and why. */
  summary: z.string(),
  /** What the patch does about it, where its author says. The first line serves as the commit's subject. */
  change: z.string().nullable(),
  patch: patchSchema,
  /** What its author brought. A fix without a test is tried together with the frozen one. */
  brought: z.enum(['test', 'fix', 'both']),
  /** The diff as it stood in the issue, if it came from there. */
  quoted: z.string().nullable(),
  /** If the search found it: how many edits that tried, and the others that passed the same tests. */
  search: z.object({ tried: z.int(), isCutShort: z.boolean().optional(), rivals: z.array(z.string()) }).optional(),
  /** What it does to the pull request that it revises. All else here describes the pull request as a whole. */
  amendment: amendmentSchema.optional(),
  /** In a migration: the words of the vendor that it rests on. */
  citations: z.array(citationSchema).optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;

/** A candidate that needs no model, and so uses up no attempt. */
export const leadSchema = candidateSchema.extend({
  /** The verdict, if it is clear without running anything. */
  refusal: verdictSchema.nullable(),
});
export type Lead = z.infer<typeof leadSchema>;

/** A rejected candidate: the idea, its diff, and the evidence against it. */
const hypothesisSchema = candidateSchema.pick({ source: true, summary: true, quoted: true }).extend({
  diff: z.string(),
  reasons: z.array(z.object({ code: z.string(), message: z.string() })),
  output: z.string(),
  /** The tree that it was tried on. */
  tree: z.string(),
});
export type Hypothesis = z.infer<typeof hypothesisSchema>;

/** How the repository likes its pull requests and commits. */
const conventionsSchema = z.object({
  pullRequestTemplate: z.string().nullable(),
  /** The messages of recent commits on the base branch, newest first. */
  commitMessages: z.array(z.string()),
});
export type Conventions = z.infer<typeof conventionsSchema>;

const askedMigrationSchema = migrationSchema.extend({
  /** These take the places of the research and the model. */
  example: z
    .object({ name: z.string(), sources: z.array(sourceSchema), proposals: z.array(candidateSchema) })
    .optional(),
});
export type Migration = z.infer<typeof askedMigrationSchema>;

export const taskSchema = z.object({
  goal: z.enum(['fix', 'reproduce', 'verify', 'revise', 'migrate']),
  issue: issueSchema,
  /** Words from the person who started the run. */
  hint: z.string().nullable(),
  base: baseSchema,
  /** A command that the user says fails because of the bug. */
  givenCheck: z.string().nullable(),
  /** The patch that a `verify` task is about. */
  givenPatch: leadSchema.nullable(),
  /** The head of the pull request that it comes from. */
  givenCommit: z.string().nullable(),
  /** Of the user's hidden tests or cases, which are not stored. */
  auditHash: z.string().nullable(),
  /** What a `revise` task is about. Its base is the commit that the pull request branched from. */
  revision: revisionSchema.optional(),
  /** What a `migrate` task is about, or the migration whose patch another task proves again. */
  migration: askedMigrationSchema.optional(),
  conventions: conventionsSchema.optional(),
  parentRun: z.string().nullable(),
  /** From every earlier run on this issue. */
  earlierHypotheses: z.array(hypothesisSchema),
  /** The latest fix that an earlier run proved. */
  earlierFix: z
    .object({
      candidate: candidateSchema,
      tree: z.string(),
      wasPublished: z.boolean(),
      secondOpinion: patchSchema.optional(),
    })
    .nullable(),
  /** Reviewers have shaped that fix, so no other may take its place. */
  keepsEarlierFix: z.boolean().optional(),
  /** The test of the run before, if that was asked for nothing more. */
  earlierTest: patchSchema.optional(),
});
export type Task = z.infer<typeof taskSchema>;

/** All that people wrote about the bug, each text by itself. */
export function textsOf(issue: Issue, hint?: string | null): string[] {
  return [issue.title, issue.body, ...issue.comments.map(({ body }) => body), hint ?? ''];
}

export const reportOf = ({ issue, hint }: Task): string => textsOf(issue, hint).join('\n');

export const BUILD_CHOICES = ['auto', 'g++', 'make', 'cmake', 'none'] as const;
/** How C and C++ are built. */
export type BuildChoice = (typeof BUILD_CHOICES)[number];

export const limitsSchema = z.object({
  attempts: z.int(),
  /** Model calls in one attempt, or in all that comes before the first. */
  steps: z.int(),
  /** Input and output together, for the whole run. */
  tokens: z.int(),
  /** For the whole run. It holds only where the model's price is known. */
  usd: z.number().optional(),
  commandTimeoutMs: z.number(),
  runTimeoutMs: z.number(),
  /** For a suite that takes longer, the tests that are related to the patch stand in. */
  suiteBudgetMs: z.number(),
  mutationBudgetMs: z.number(),
  /** For the search among small edits, in a run without a model and in one with. Absent is 0: no search. */
  searchBudgetMs: z.number().optional(),
  searchBudgetWithModelMs: z.number().optional(),
});
export type Limits = z.infer<typeof limitsSchema>;

/** A task with nothing given but what is named. */
export function newTask(parts: Pick<Task, 'goal' | 'issue' | 'base'> & Partial<Task>): Task {
  const nothing = {
    hint: null,
    givenCheck: null,
    givenPatch: null,
    givenCommit: null,
    auditHash: null,
    parentRun: null,
    earlierFix: null,
  };
  return { ...nothing, earlierHypotheses: [], ...parts };
}
