import { announce } from '../changes.js';
import { created, notFound, ok, paginate, Refusal, type Reply } from '../http.js';
import { reviewCommentJson, reviewJson } from '../json/reviews.js';
import { addReply, reviewCommentsOf } from '../reviews.js';
import type { Review } from '../state.js';
import { commentBody } from './issues.js';
import { pullOf } from './pulls.js';
import { type RepoCall, type Route, repoRoute } from './route.js';

function reviewOf(call: RepoCall): Review {
  const review = pullOf(call).pull.reviews.find(({ id }) => id === Number(call.params.review_id));
  if (!review) throw notFound();
  return review;
}

function listReviews(call: RepoCall): Reply {
  const thread = pullOf(call);
  return paginate(call.request, thread.pull.reviews, (page) =>
    page.map((review) => reviewJson(call.repo, thread, review)),
  );
}

function listComments(call: RepoCall, review?: Review): Reply {
  const pull = pullOf(call);
  const { since, direction } = Object.fromEntries(call.request.url.searchParams);
  const matches = reviewCommentsOf(pull)
    .filter(({ comment }) => !review || comment.reviewId === review.id)
    .filter(({ comment }) => !since || Date.parse(comment.updatedAt) >= Date.parse(since));
  return paginate(call.request, direction === 'desc' ? matches.toReversed() : matches, (page) =>
    page.map(({ thread, comment }) => reviewCommentJson(call.repo, pull, thread, comment)),
  );
}

/** A reply to a reply is refused. */
function createReply(call: RepoCall): Reply {
  const { world, repo, request, params } = call;
  const pull = pullOf(call);
  const thread = pull.pull.reviewThreads.find(({ comments: [top] }) => top.id === Number(params.comment_id));
  if (!thread) throw new Refusal(404, 'Parent comment not found');
  const { comment, event } = addReply(repo, pull, thread, world.app.botLogin, commentBody(request));
  announce(event);
  return created(reviewCommentJson(repo, pull, thread, comment));
}

const pullRoute = (method: string, path: string, handle: (call: RepoCall) => Reply) =>
  repoRoute(method, `/pulls/{pull_number}${path}`, ['pull_requests', method === 'GET' ? 'read' : 'write'], handle);

export const REVIEW_ROUTES: readonly Route[] = [
  pullRoute('GET', '/reviews', listReviews),
  pullRoute('GET', '/reviews/{review_id}', (call) => ok(reviewJson(call.repo, pullOf(call), reviewOf(call)))),
  pullRoute('GET', '/reviews/{review_id}/comments', (call) => listComments(call, reviewOf(call))),
  pullRoute('GET', '/comments', listComments),
  pullRoute('POST', '/comments/{comment_id}/replies', createReply),
];
