import { z } from 'zod';
import { addReaction } from '../changes.js';
import { notFound, parseBody, type Reply } from '../http.js';
import { nodeId, userJson } from '../json/accounts.js';
import { reviewCommentsOf } from '../reviews.js';
import { pullsOf, type Reactable } from '../state.js';
import { commentOf, threadOf, threadRoute } from './issues.js';
import { type RepoCall, type Route, repoRoute } from './route.js';

const NewReaction = z.object({
  content: z.enum(['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'rocket', 'eyes']),
});

function react({ world, repo, request }: RepoCall, subject: Reactable): Reply {
  const { content } = parseBody(request, NewReaction);
  const { reaction, isNew } = addReaction(repo, subject, world.app.botLogin, content);
  const { id, by } = reaction;
  const body = { id, node_id: nodeId('REA', id), user: userJson(world, by), content, created_at: world.timestamp() };
  return { status: isNew ? 201 : 200, body };
}

function reviewCommentOf({ repo, params }: RepoCall): Reactable {
  const found = pullsOf(repo)
    .flatMap(reviewCommentsOf)
    .find(({ comment }) => comment.id === Number(params.comment_id));
  if (!found) throw notFound();
  return found.comment;
}

export const REACTION_ROUTES: readonly Route[] = [
  threadRoute('POST', '/{issue_number}/reactions', (call) => react(call, threadOf(call))),
  threadRoute('POST', '/comments/{comment_id}/reactions', (call) => react(call, commentOf(call).comment)),
  repoRoute('POST', '/pulls/comments/{comment_id}/reactions', ['pull_requests', 'write'], (call) =>
    react(call, reviewCommentOf(call)),
  ),
];
