import { readDiscussion } from '../../adapters/github/discussion.js';
import type { OwnPullRequest } from '../../adapters/github/own-pull-request.js';
import { githubReviews } from '../../adapters/github/reviews.js';
import type { Revision } from '../../core/revision.js';
import { visibleText } from '../../core/visible-text.js';
import { failuresOf } from './admission.js';
import type { RunContext } from './job-context.js';

const MAX_LOGS = 5;

type Request = Omit<Revision, 'pullRequest' | 'patch'>;

/** What is asked of a pull request, and all that bears on it; `null` if that comes to nothing. */
export async function readRevision(context: RunContext, pull: OwnPullRequest): Promise<Request | null> {
  const { client, job } = context;
  const { trigger } = job;
  const { caused } = await failuresOf(context, pull);
  const failedChecks = await Promise.all(
    caused.map(({ name, read }, index) => (index < MAX_LOGS ? read() : { name, log: '' })),
  );
  // No maintainer has asked, so nobody has approved what stands on the pull request.
  if (trigger.ci) return { words: null, threads: [], discussion: [], failedChecks };

  const reviews = githubReviews(client, pull.number);
  const words = visibleText(trigger.hint ?? '').trim() || null;
  const threads = await reviews.openThreads(trigger);
  const discussion = [...(await readDiscussion(client, trigger)).comments, ...(await reviews.summaries(trigger))];
  const isEmpty = words === null && threads.length + discussion.length + failedChecks.length === 0;
  return isEmpty ? null : { words, threads, discussion, failedChecks };
}
