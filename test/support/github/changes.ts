// The changes that both the API and the people in a story can make.
import { nodeId, userJson } from './json/accounts.js';
import { repositoryJson } from './json/repositories.js';
import { commentJson, issueJson, pullJson } from './json/threads.js';
import {
  type Branches,
  type Comment,
  isPull,
  type Pull,
  pullsOf,
  type Reactable,
  type Repo,
  type Thread,
} from './state.js';
import type { Delivery } from './webhooks.js';

type NewThread = Pick<Thread, 'title' | 'body' | 'author'>;

export function openThread(repo: Repo, fields: NewThread): Thread {
  const thread = newThread(repo, fields);
  repo.threads.push(thread);
  return thread;
}

export function openPull(repo: Repo, fields: NewThread, branches: Branches): Pull {
  const pull = { ...branches, reviews: [], reviewThreads: [], merge: null };
  const thread = { ...newThread(repo, fields), pull };
  repo.threads.push(thread);
  setPullHead(repo, thread, pull.headSha);
  announce(recordPullEvent(repo, thread, 'opened', fields.author));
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
    reactions: [],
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

/** As on GitHub, a push is also when a pull request learns that its base has moved. */
export function pushToPull(repo: Repo, thread: Pull, after: string, pusher: string): void {
  const { pull } = thread;
  const before = pull.headSha;
  pull.baseSha = repo.git.branch(pull.base) ?? pull.baseSha;
  setPullHead(repo, thread, after);
  if (before !== after) announce(recordPullEvent(repo, thread, 'synchronize', pusher, { before, after }));
}

export function openPullsFrom(repo: Repo, branch: string, owner = repo.owner): Pull[] {
  return pullsOf(repo).filter(({ pull, closedAt }) => !closedAt && pull.headOwner === owner && pull.head === branch);
}

/** Open pull requests follow their branch; closed ones keep the head that they had. */
export function setRef(repo: Repo, ref: string, sha: string, pusher: string): void {
  repo.git.text(['update-ref', ref, sha]);
  for (const thread of openPullsFrom(repo, ref.replace(/^refs\/heads\//, ''))) pushToPull(repo, thread, sha, pusher);
  const { parent, owner } = repo;
  if (!parent) return;
  for (const thread of openPullsFrom(parent, ref.replace(/^refs\/heads\//, ''), owner))
    pushToPull(parent, thread, sha, pusher);
}

/** A webhook about this repository, not yet sent. */
export function prepareEvent(repo: Repo, event: string, sender: string, details: object): Delivery {
  const { world, installationId } = repo;
  return world.webhooks.prepare(event, {
    ...details,
    repository: repositoryJson(repo),
    sender: userJson(world, sender),
    installation: { id: installationId, node_id: nodeId('II', installationId) },
  });
}

/** Stamps the thread as updated, and returns the webhook that tells of it, not yet sent. */
export function recordEvent(
  repo: Repo,
  thread: Thread,
  name: `${'issues' | 'issue_comment'}.${string}`,
  sender: string,
  details: object = {},
): Delivery {
  const [event = '', action] = name.split('.');
  thread.updatedAt = repo.world.timestamp();
  return prepareEvent(repo, event, sender, { action, issue: issueJson(repo, thread), ...details });
}

function recordPullEvent(repo: Repo, thread: Pull, action: string, sender: string, details: object = {}): Delivery {
  thread.updatedAt = repo.world.timestamp();
  const pull_request = pullJson(repo, thread);
  return prepareEvent(repo, 'pull_request', sender, { action, number: thread.number, pull_request, ...details });
}

export function setState(repo: Repo, thread: Thread, state: 'open' | 'closed', sender: string): Delivery {
  thread.closedAt = state === 'closed' ? repo.world.timestamp() : null;
  const action = state === 'closed' ? 'closed' : 'reopened';
  return isPull(thread)
    ? recordPullEvent(repo, thread, action, sender)
    : recordEvent(repo, thread, `issues.${action}`, sender);
}

/** One account can give one subject each kind of reaction once. No webhook tells of it. */
export function addReaction({ world }: Repo, { reactions }: Reactable, by: string, content: string) {
  const existing = reactions.find((reaction) => reaction.by === by && reaction.content === content);
  const reaction = existing ?? { id: world.nextId(), by, content };
  if (!existing) reactions.push(reaction);
  return { reaction, isNew: !existing };
}

/** Sends a webhook that nobody waits for. */
export function announce(event: Delivery): void {
  void event.redeliver();
}

export function newComment({ world }: Repo, author: string | null, body: string): Comment {
  const now = world.timestamp();
  return { id: world.nextId(), author, body, earlierBodies: [], reactions: [], createdAt: now, updatedAt: now };
}

export function addComment(repo: Repo, thread: Thread, author: string | null, body: string) {
  const comment = newComment(repo, author, body);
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
