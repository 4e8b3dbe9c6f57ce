// Reviews and replies, by people and through the API.
import { newComment, prepareEvent } from './changes.js';
import { reviewJson } from './json/reviews.js';
import { pullSummaryJson } from './json/threads.js';
import type { Pull, Repo, Review, ReviewComment, ReviewThread } from './state.js';

export interface LineComment {
  readonly path: string;
  /** In the pull request's head. */
  readonly line: number;
  readonly body: string;
}

/** Returns the review, and the webhook that tells of it, not yet sent. */
export function addReview(
  repo: Repo,
  thread: Pull,
  fields: Pick<Review, 'author' | 'state' | 'body'>,
  comments: readonly LineComment[] = [],
) {
  const { world } = repo;
  const { pull } = thread;
  const review: Review = {
    ...fields,
    id: world.nextId(),
    commit: pull.headSha,
    submittedAt: world.timestamp(),
    reactions: [],
  };
  pull.reviewThreads.push(...comments.map((comment) => newThread(repo, review, comment)));
  pull.reviews.push(review);
  thread.updatedAt = review.submittedAt;
  const event = prepareEvent(repo, 'pull_request_review', review.author, {
    action: 'submitted',
    // Unlike the API, the webhook has the state in lower case, and null for an empty body.
    review: { ...reviewJson(repo, thread, review), state: review.state, body: review.body || null },
    pull_request: pullSummaryJson(repo, thread),
  });
  return { review, event };
}

/** On GitHub each reply is also a review of its own, with no body, and is announced as one. */
export function addReply(repo: Repo, pull: Pull, thread: ReviewThread, author: string, body: string) {
  const { review, event } = addReview(repo, pull, { author, state: 'commented', body: '' });
  const comment = commentIn(repo, review, body);
  thread.comments.push(comment);
  return { comment, event };
}

function newThread(repo: Repo, review: Review, { path, line, body }: LineComment): ReviewThread {
  const { commit } = review;
  const text =
    repo.git
      .ask(['show', `${commit}:${path}`])
      ?.split('\n')
      .slice(0, line) ?? [];
  if (text.length < line) throw new Error(`The pull request has no line ${line} in ${path} to comment on.`);
  return {
    id: repo.world.nextId(),
    path,
    line,
    text,
    commit,
    comments: [commentIn(repo, review, body)],
    isResolved: false,
  };
}

function commentIn(repo: Repo, review: Review, body: string): ReviewComment {
  return { ...newComment(repo, review.author, body), reviewId: review.id };
}

/** Oldest first. */
export function reviewCommentsOf({ pull }: Pull): { thread: ReviewThread; comment: ReviewComment }[] {
  return pull.reviewThreads
    .flatMap((thread) => thread.comments.map((comment) => ({ thread, comment })))
    .sort((a, b) => a.comment.id - b.comment.id);
}
