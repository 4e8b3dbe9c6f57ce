import type { Repo } from '../state.js';
import { nodeId, urlsBelow, userJson } from './accounts.js';

const LINKS = `assignees{/user} branches{/branch} collaborators{/collaborator} comments{/number} commits{/sha}
  compare/{base}...{head} contents/{+path} contributors deployments downloads events forks hooks issues{/number}
  keys{/key_id} labels{/name} languages merges milestones{/number} notifications{?since,all,participating}
  pulls{/number} releases{/id} stargazers statuses/{sha} subscribers subscription tags teams`.split(/\s+/);

export const apiUrl = (repo: Repo) => `${repo.world.apiUrl}/repos/${repo.owner}/${repo.name}`;
export const htmlUrl = (repo: Repo) => `${repo.world.url}/${repo.owner}/${repo.name}`;
export const cloneUrl = (repo: Repo) => `${htmlUrl(repo)}.git`;

export function repositoryJson(repo: Repo) {
  const fullName = `${repo.owner}/${repo.name}`;
  const openIssues = repo.threads.filter((thread) => !thread.closedAt && !thread.isDeleted).length;
  return {
    id: repo.id,
    node_id: nodeId('R', repo.id),
    name: repo.name,
    full_name: fullName,
    owner: userJson(repo.world, repo.owner),
    default_branch: repo.defaultBranch,
    private: true,
    visibility: 'private',
    created_at: repo.createdAt,
    updated_at: repo.createdAt,
    pushed_at: repo.createdAt,
    open_issues: openIssues,
    open_issues_count: openIssues,
    has_issues: true,
    topics: [],
    fork: repo.parent !== undefined,
    ...each('description homepage language license mirror_url', null),
    ...each('archived disabled has_projects has_wiki has_pages has_downloads has_discussions', false),
    ...each('size forks forks_count watchers watchers_count stargazers_count subscribers_count network_count', 0),
    ...repositoryUrls(repo),
  };
}

function repositoryUrls(repo: Repo) {
  const url = apiUrl(repo);
  const { hostname } = new URL(url);
  return {
    url,
    html_url: htmlUrl(repo),
    svn_url: htmlUrl(repo),
    clone_url: cloneUrl(repo),
    git_url: cloneUrl(repo).replace('http:', 'git:'),
    ssh_url: `git@${hostname}:${repo.owner}/${repo.name}.git`,
    archive_url: `${url}/{archive_format}{/ref}`,
    git_commits_url: `${url}/git/commits{/sha}`,
    git_refs_url: `${url}/git/refs{/sha}`,
    git_tags_url: `${url}/git/tags{/sha}`,
    issue_comment_url: `${url}/issues/comments{/number}`,
    issue_events_url: `${url}/issues/events{/number}`,
    ...urlsBelow(`${url}/git`, ['blobs{/sha}', 'trees{/sha}']),
    ...urlsBelow(url, LINKS),
  };
}

function each<T>(names: string, value: T): Record<string, T> {
  return Object.fromEntries(names.split(' ').map((name) => [name, value]));
}
