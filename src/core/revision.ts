import { z } from 'zod';
import { patchSchema } from './patch.js';

const remarkSchema = z.object({ author: z.string(), body: z.string() });

const reviewThreadSchema = z.object({
  /** The id of its first comment, which is what a reply must name. */
  id: z.number(),
  path: z.string(),
  /** The diff down to the line that it is about. */
  hunk: z.string(),
  comments: z.array(remarkSchema),
  /** The id of the latest comment by a person. An answer speaks to nothing that came after it. */
  lastComment: z.number(),
});
export type ReviewThread = z.infer<typeof reviewThreadSchema>;

const failedCheckSchema = z.object({ name: z.string(), log: z.string() });
export type FailedCheck = z.infer<typeof failedCheckSchema>;

/** One of the bot's pull requests, and what is asked of it. */
export const revisionSchema = z.object({
  pullRequest: z.object({ number: z.int(), url: z.string(), title: z.string(), branch: z.string(), head: z.string() }),
  /** All that it changes at `head`, people's commits included. */
  patch: patchSchema,
  /** The review's own text, or what followed the command. */
  words: z.string().nullable(),
  threads: z.array(reviewThreadSchema),
  /** What else people have said on the pull request. */
  discussion: z.array(remarkSchema),
  failedChecks: z.array(failedCheckSchema),
});
export type Revision = z.infer<typeof revisionSchema>;

/** What the bot says to its reviewers. */
export const responseSchema = z.object({
  reply: z.string(),
  answers: z.array(z.object({ thread: z.number(), text: z.string() })),
});
export type Response = z.infer<typeof responseSchema>;

/** A response that comes with a commit. */
export const amendmentSchema = responseSchema.extend({ subject: z.string() });
