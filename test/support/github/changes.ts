// The changes that both the API and the people in a story can make.
import { nodeId, userJson } from './json/accounts.js';
import { repositoryJson } from './json/repositories.js';
import { commentJson, issueJson } from './json/threads.js';
import { type Branches, type Comment, type Pull, pullsOf, type Repo, type Thread } from './state.js';
import type { Delivery } from './webhooks.js';

type NewThread = Pick<Thread, 'title' | 'body' | 'author'>;

export function openThread(repo: Repo, fields: NewThread): Thread {
  const thread = newThread(repo, fields);
  repo.threads.push(thread);
  return thread;
}

export function openPull(repo: Repo, fields: NewThread, pull: Branches): Pull {
  const thread = { ...newThread(repo, fields), pull };
  repo.threads.push(thread);
  setPullHead(repo, thread, pull.headSha);
  return thread;
}

function newThread({ world, threads }: Repo, fields: NewThread): Thread {
  const now = world.timestamp();
  return {
    ...fields,
    id: world.nextId(),
    number: threads.length + 1,
    labels: [],
    comments: [],
    createdAt: now,
    updatedAt: now,
    closedAt: null,
    isDeleted: false,
  };
}

function setPullHead(repo: Repo, { number, pull }: Pull, sha: string): void {
  pull.headSha = sha;
  repo.git.text(['update-ref', `refs/pull/${number}/head`, sha]);
}

export function openPullsFrom(repo: Repo, branch: string): Pull[] {
  return pullsOf(repo).filter(
    ({ pull, closedAt }) => !closedAt && pull.headOwner === repo.owner && pull.head === branch,
  );
}

/** Open pull requests follow their branch; closed ones keep the head that they had. */
export function setRef(repo: Repo, ref: string, sha: string): void {
  repo.git.text(['update-ref', ref, sha]);
  for (const thread of openPullsFrom(repo, ref.replace(/^refs\/heads\//, ''))) setPullHead(repo, thread, sha);
}

/** Stamps the thread as updated, and returns the webhook that tells of it, not yet sent. */
export function recordEvent(
  repo: Repo,
  thread: Thread,
  name: `${'issues' | 'issue_comment'}.${string}`,
  sender: string,
  details: object = {},
): Delivery {
  const { world, installationId } = repo;
  const [event = '', action] = name.split('.');
  thread.updatedAt = world.timestamp();
  return world.webhooks.prepare(event, {
    action,
    issue: issueJson(repo, thread),
    ...details,
    repository: repositoryJson(repo),
    sender: userJson(world, sender),
    installation: { id: installationId, node_id: nodeId('II', installationId) },
  });
}

/** Sends a webhook that nobody waits for. */
export function announce(event: Delivery): void {
  void event.redeliver();
}

export function addComment(repo: Repo, thread: Thread, author: string | null, body: string) {
  const now = repo.world.timestamp();
  const comment: Comment = { id: repo.world.nextId(), author, body, earlierBodies: [], createdAt: now, updatedAt: now };
  thread.comments.push(comment);
  const details = { comment: commentJson(repo, thread, comment) };
  return { comment, event: recordEvent(repo, thread, 'issue_comment.created', author ?? 'ghost', details) };
}

export function editComment(repo: Repo, thread: Thread, comment: Comment, editor: string, body: string): Delivery {
  const changes = { body: { from: comment.body } };
  comment.earlierBodies.push(comment.body);
  comment.body = body;
  comment.updatedAt = repo.world.timestamp();
  return recordEvent(repo, thread, 'issue_comment.edited', editor, {
    changes,
    comment: commentJson(repo, thread, comment),
  });
}
