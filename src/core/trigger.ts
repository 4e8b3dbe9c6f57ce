import { z } from 'zod';

export const TRIGGER_VERSION = 3;

/** What a webhook asked for, as it gave it. It is stored, so its form has a version; so far, each only adds. */
export const triggerSchema = z.object({
  version: z.literal([1, 2, TRIGGER_VERSION]),
  kind: z.enum([
    'label',
    'unlabelled',
    'closed',
    'review',
    'ci_failed',
    'retry',
    'reproduce',
    'migrate',
    'revise',
    'verify',
    'stop',
    'help',
  ]),
  /** What followed the command; for `help`, the word that is no command. */
  hint: z.string().nullable(),
  sender: z.string(),
  /** By GitHub's clock. Whatever was written or edited later was not approved. */
  at: z.string(),
  /** The comment that holds the command. */
  commentId: z.number().nullable(),
  repository: z.object({ id: z.number(), owner: z.string(), name: z.string(), installationId: z.number() }),
  /** Where it was asked, as that stood at the moment. For `ci_failed`, only the number of the branch's issue. */
  issue: z.object({ number: z.int(), title: z.string(), body: z.string() }),
  /** `issue` is a pull request. */
  isOnPullRequest: z.boolean().optional(),
  /** A review whose own verdict and text ask for nothing may hold a command in one of its threads. */
  review: z.object({ id: z.number(), nodeId: z.string(), isRequest: z.boolean() }).optional(),
  ci: z.object({ branch: z.string(), commit: z.string() }).optional(),
});
export type Trigger = z.infer<typeof triggerSchema>;
export type RepositoryRef = Trigger['repository'];

/** Version 1 did not say: its one command for pull requests was `verify`. */
export const isOnPullRequest = (trigger: Trigger) => trigger.isOnPullRequest ?? trigger.kind === 'verify';

/** The issue that one of the bot's branches is for; `null` for any other name. */
export function issueOfBranch(branch: string): number | null {
  const number = /^patchpilot[/-]issue-([1-9]\d{0,8})(?:-\d+)?$/.exec(branch)?.[1];
  return number ? Number(number) : null;
}
