import type { Pull, Repo, Review, ReviewComment, ReviewThread } from '../state.js';
import { nodeId, userJson } from './accounts.js';
import { apiUrl } from './repositories.js';
import { associationOf, threadUrl } from './threads.js';

const HUNK_LINES = 4;

export function reviewJson(repo: Repo, thread: Pull, review: Review) {
  const html_url = `${threadUrl(repo, thread)}#pullrequestreview-${review.id}`;
  const pull_request_url = `${apiUrl(repo)}/pulls/${thread.number}`;
  return {
    id: review.id,
    node_id: nodeId('PRR', review.id),
    user: userJson(repo.world, review.author),
    author_association: associationOf(repo, review.author),
    body: review.body,
    state: review.state.toUpperCase(),
    commit_id: review.commit,
    submitted_at: review.submittedAt,
    html_url,
    pull_request_url,
    _links: { html: { href: html_url }, pull_request: { href: pull_request_url } },
  };
}

/** Where the line that a thread is about stands now; `null` once it is gone, which makes the thread outdated. */
export function currentLine(repo: Repo, { pull }: Pull, { path, line, text, commit }: ReviewThread): number | null {
  if (commit === pull.headSha) return line;
  const lines = repo.git.ask(['show', `${pull.headSha}:${path}`])?.split('\n') ?? [];
  const wanted = text.at(-1) ?? '';
  return lines[line - 1] === wanted ? line : lines.indexOf(wanted) + 1 || null;
}

export function reviewCommentJson(repo: Repo, pull: Pull, thread: ReviewThread, comment: ReviewComment) {
  const [top] = thread.comments;
  const url = `${apiUrl(repo)}/pulls/comments/${comment.id}`;
  const html_url = `${threadUrl(repo, pull)}#discussion_r${comment.id}`;
  const pull_request_url = `${apiUrl(repo)}/pulls/${pull.number}`;
  const line = currentLine(repo, pull, thread);
  return {
    id: comment.id,
    node_id: nodeId('PRRC', comment.id),
    pull_request_review_id: comment.reviewId,
    ...(comment !== top && { in_reply_to_id: top.id }),
    user: comment.author === null ? null : userJson(repo.world, comment.author),
    author_association: associationOf(repo, comment.author),
    body: comment.body,
    path: thread.path,
    diff_hunk: hunkOf(thread),
    ...(line !== null && { line }),
    original_line: thread.line,
    position: line ?? 1,
    original_position: thread.line,
    side: 'RIGHT',
    commit_id: line === null ? thread.commit : pull.pull.headSha,
    original_commit_id: thread.commit,
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
    url,
    html_url,
    pull_request_url,
    _links: { self: { href: url }, html: { href: html_url }, pull_request: { href: pull_request_url } },
  };
}

/** Like GitHub's, it ends at the line in question. Unlike GitHub's, it shows every line as added. */
function hunkOf({ text, line }: ReviewThread): string {
  const shown = text.slice(-HUNK_LINES);
  return [`@@ -0,0 +${line - shown.length + 1},${shown.length} @@`, ...shown.map((added) => `+${added}`)].join('\n');
}
