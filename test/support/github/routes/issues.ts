import { z } from 'zod';
import { allows } from '../auth.js';
import { addComment, announce, editComment } from '../changes.js';
import {
  created,
  notAccessible,
  notFound,
  ok,
  paginate,
  parseBody,
  Refusal,
  type Reply,
  type Request,
  validationFailed,
} from '../http.js';
import { inMediaType } from '../json/media-types.js';
import { commentJson, issueJson } from '../json/threads.js';
import type { Comment, Thread } from '../state.js';
import { type RepoCall, type Route, repoRoute } from './route.js';

const MAX_COMMENT_BYTES = 262_144;

/** Which permission a call needs depends on whether the thread is an issue or a pull request. */
function requireAccess({ token, request }: RepoCall, thread: Thread | undefined): Thread {
  if (!thread) throw notFound();
  const level = request.method === 'GET' ? 'read' : 'write';
  const enough = thread.pull ? ['issues', 'pull_requests'] : ['issues'];
  if (!enough.some((name) => allows(token.permissions, name, level))) throw notAccessible();
  if (thread.isDeleted) throw new Refusal(410, 'This issue was deleted');
  return thread;
}

export function threadOf(call: RepoCall): Thread {
  return requireAccess(call, call.repo.threads[Number(call.params.issue_number) - 1]);
}

export function commentBody(request: Request): string {
  const { body } = parseBody(request, z.object({ body: z.string() }));
  const refuse = (message: string) =>
    validationFailed('IssueComment', { code: 'unprocessable', field: 'data', message });
  if (body.trim() === '') throw refuse('Body cannot be blank');
  // The limit that GitHub names is not the one that it applies.
  if (Buffer.byteLength(body) > MAX_COMMENT_BYTES) throw refuse('Body is too long (maximum is 65536 characters)');
  return body;
}

function listComments(call: RepoCall): Reply {
  const thread = threadOf(call);
  const since = call.request.url.searchParams.get('since');
  const comments = thread.comments.filter(({ updatedAt }) => !since || Date.parse(updatedAt) >= Date.parse(since));
  return paginate(call.request, comments, (page) =>
    page.map((comment) => inMediaType(call, commentJson(call.repo, thread, comment))),
  );
}

function createComment(call: RepoCall): Reply {
  const { world, repo, request } = call;
  const thread = threadOf(call);
  const { comment, event } = addComment(repo, thread, world.app.botLogin, commentBody(request));
  announce(event);
  return created(commentJson(repo, thread, comment));
}

export function commentOf(call: RepoCall): { thread: Thread; comment: Comment } {
  for (const thread of call.repo.threads) {
    const comment = thread.comments.find(({ id }) => id === Number(call.params.comment_id));
    if (comment) return { thread: requireAccess(call, thread), comment };
  }
  throw notFound();
}

function getComment(call: RepoCall): Reply {
  const { thread, comment } = commentOf(call);
  return ok(inMediaType(call, commentJson(call.repo, thread, comment)));
}

/** Write access lets the App edit anyone's comment, so nothing here saves a caller that picks the wrong one. */
function updateComment(call: RepoCall): Reply {
  const { world, repo, request } = call;
  const { thread, comment } = commentOf(call);
  announce(editComment(repo, thread, comment, world.app.botLogin, commentBody(request)));
  return ok(commentJson(repo, thread, comment));
}

export const threadRoute = (method: string, path: string, handle: (call: RepoCall) => Reply) =>
  repoRoute(method, `/issues${path}`, ['metadata', 'read'], handle);

export const ISSUE_ROUTES: readonly Route[] = [
  threadRoute('GET', '/{issue_number}', (call) => ok(inMediaType(call, issueJson(call.repo, threadOf(call))))),
  threadRoute('GET', '/{issue_number}/comments', listComments),
  threadRoute('POST', '/{issue_number}/comments', createComment),
  threadRoute('GET', '/comments/{comment_id}', getComment),
  threadRoute('PATCH', '/comments/{comment_id}', updateComment),
];
