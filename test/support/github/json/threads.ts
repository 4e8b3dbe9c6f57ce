import { type Comment, type Pull, type Repo, stateOf, type Thread } from '../state.js';
import { appJson, nodeId, urlsBelow, userJson } from './accounts.js';
import { apiUrl, htmlUrl, repositoryJson } from './repositories.js';

export function threadUrl(repo: Repo, thread: Thread): string {
  return `${htmlUrl(repo)}/${thread.pull ? 'pull' : 'issues'}/${thread.number}`;
}

export function labelJson(repo: Repo, name: string) {
  const id = repo.world.idOf('label', `${repo.id}/${name}`);
  const url = `${apiUrl(repo)}/labels/${encodeURIComponent(name)}`;
  return {
    id,
    node_id: nodeId('LA', id),
    url,
    name,
    color: 'ededed',
    default: false,
    description: '',
    archived_at: null,
    archived_by: null,
  };
}

/** Misleading on purpose, as it can be on GitHub: a writer may show as a contributor, and a reader as a member. */
export function associationOf(repo: Repo, login: string | null): string {
  if (login === repo.owner) return 'OWNER';
  const role = repo.roles.get(login?.toLowerCase() ?? '')?.role ?? 'none';
  if (role === 'none') return 'NONE';
  return role === 'read' || role === 'triage' ? 'MEMBER' : 'CONTRIBUTOR';
}

function threadFields(repo: Repo, thread: Thread) {
  return {
    number: thread.number,
    html_url: threadUrl(repo, thread),
    title: thread.title,
    body: thread.body,
    state: stateOf(thread),
    user: userJson(repo.world, thread.author),
    author_association: associationOf(repo, thread.author),
    labels: thread.labels.map((name) => labelJson(repo, name)),
    locked: false,
    active_lock_reason: null,
    assignee: null,
    assignees: [],
    milestone: null,
    created_at: thread.createdAt,
    updated_at: thread.updatedAt,
    closed_at: thread.closedAt,
  };
}

function pullUrls(repo: Repo, thread: Thread) {
  const html_url = threadUrl(repo, thread);
  const url = `${apiUrl(repo)}/pulls/${thread.number}`;
  const merged_at = thread.pull?.merge ? thread.closedAt : null;
  return { url, html_url, diff_url: `${html_url}.diff`, patch_url: `${html_url}.patch`, merged_at };
}

export function issueJson(repo: Repo, thread: Thread) {
  const url = `${apiUrl(repo)}/issues/${thread.number}`;
  return {
    id: thread.id,
    node_id: nodeId('I', thread.id),
    url,
    repository_url: apiUrl(repo),
    ...urlsBelow(url, ['labels{/name}', 'comments', 'events', 'timeline']),
    ...threadFields(repo, thread),
    comments: thread.comments.length,
    ...(thread.pull && { draft: thread.pull.draft, pull_request: pullUrls(repo, thread) }),
  };
}

export function commentJson(repo: Repo, thread: Thread, comment: Comment) {
  const { world } = repo;
  return {
    id: comment.id,
    node_id: nodeId('IC', comment.id),
    url: `${apiUrl(repo)}/issues/comments/${comment.id}`,
    html_url: `${threadUrl(repo, thread)}#issuecomment-${comment.id}`,
    issue_url: `${apiUrl(repo)}/issues/${thread.number}`,
    body: comment.body,
    user: comment.author === null ? null : userJson(world, comment.author),
    author_association: associationOf(repo, comment.author),
    performed_via_github_app: comment.author === world.app.botLogin ? appJson(world) : null,
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
  };
}

function branchJson(repo: Repo, owner: string, ref: string, sha: string) {
  const fork = () => ({
    ...repositoryJson({ ...repo, owner, id: repo.world.idOf('fork', `${owner}/${repo.id}`) }),
    fork: true,
  });
  const home = owner === repo.owner ? repositoryJson(repo) : fork();
  return { label: `${owner}:${ref}`, ref, sha, user: home.owner, repo: home };
}

/** A pull request as lists show it. */
export function pullSummaryJson(repo: Repo, thread: Pull) {
  const { pull } = thread;
  const id = repo.world.idOf('pull', String(thread.id));
  const urls = pullUrls(repo, thread);
  const issue = `${apiUrl(repo)}/issues/${thread.number}`;
  const related = Object.entries({
    issue,
    comments: `${issue}/comments`,
    commits: `${urls.url}/commits`,
    review_comments: `${urls.url}/comments`,
    review_comment: `${apiUrl(repo)}/pulls/comments{/number}`,
    statuses: `${apiUrl(repo)}/statuses/${pull.headSha}`,
  });
  const links = [...related, ['self', urls.url], ['html', urls.html_url]];
  return {
    id,
    node_id: nodeId('PR', id),
    ...threadFields(repo, thread),
    ...urls,
    ...Object.fromEntries(related.map(([name, href]) => [`${name}_url`, href])),
    _links: Object.fromEntries(links.map(([name, href]) => [name, { href }])),
    head: branchJson(repo, pull.headOwner, pull.head, pull.headSha),
    base: branchJson(repo, repo.owner, pull.base, pull.baseSha),
    draft: pull.draft,
    merge_commit_sha: pull.merge?.sha ?? null,
    auto_merge: null,
  };
}

export function pullJson(repo: Repo, thread: Pull) {
  const { baseSha, headSha, merge, reviewThreads } = thread.pull;
  const files = repo.git.changedFiles(baseSha, headSha);
  return {
    ...pullSummaryJson(repo, thread),
    merged: merge !== null,
    merged_by: merge && userJson(repo.world, merge.by),
    mergeable: null,
    mergeable_state: 'unknown',
    maintainer_can_modify: false,
    comments: thread.comments.length,
    review_comments: reviewThreads.flatMap(({ comments }) => comments).length,
    commits: repo.git.log(`${baseSha}..${headSha}`).length,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
    changed_files: files.length,
  };
}
