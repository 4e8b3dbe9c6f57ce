import { z } from 'zod';

/** A request for a run, as the webhook gave it. It is stored, so its form has a version. */
export const triggerSchema = z.object({
  version: z.literal(1),
  kind: z.enum(['label', 'retry', 'verify']),
  hint: z.string().nullable(),
  sender: z.string(),
  /** By GitHub's clock. Whatever was written or edited later was not approved. */
  at: z.string(),
  /** The comment that holds the command. */
  commentId: z.number().nullable(),
  repository: z.object({ id: z.number(), owner: z.string(), name: z.string(), installationId: z.number() }),
  /** As it stood at that moment. */
  issue: z.object({ number: z.int(), title: z.string(), body: z.string() }),
});
export type Trigger = z.infer<typeof triggerSchema>;
export type RepositoryRef = Trigger['repository'];

export function isOurLabel(name: string): boolean {
  return name.toLowerCase() === 'patchpilot';
}
