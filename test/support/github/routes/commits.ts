import { z } from 'zod';
import type { Commit } from '../bare-repository.js';
import { created, notFound, ok, paginate, parseBody, Refusal, type Reply } from '../http.js';
import { identityOf, webFlowIdentity } from '../json/accounts.js';
import { commitJson, gitCommitJson } from '../json/commits.js';
import { apiUrl, htmlUrl } from '../json/repositories.js';
import { actorOf, type Repo } from '../state.js';
import { gitRoute, type RepoCall, type Route, repoRoute } from './route.js';

const MAX_UNPAGED_COMMITS = 250;

const Person = z.object({
  name: z.string().min(1),
  email: z.string(),
  date: z.iso.datetime({ offset: true }).optional(),
});
const NewCommit = z.object({
  message: z.string(),
  tree: z.string(),
  parents: z.array(z.string()).default([]),
  author: Person.optional(),
  committer: Person.partial().optional(),
  signature: z.string().optional(),
});

function createCommit({ world, repo, request, token }: RepoCall): Reply {
  const { git } = repo;
  const { message, tree, parents, ...sent } = parseBody(request, NewCommit);
  if (git.typeOf(tree) !== 'tree') throw new Refusal(422, 'Tree SHA does not exist');
  if (parents.some((sha) => git.typeOf(sha) !== 'commit')) {
    throw new Refusal(422, 'Parent SHA does not exist or is not a commit object');
  }
  const isSignedByGitHub = !token.user && !sent.author && !sent.committer && sent.signature === undefined;
  const author = { ...identityOf(world, actorOf(world, token)), ...sent.author };
  const committer = isSignedByGitHub ? webFlowIdentity(world) : { ...author, ...sent.committer };
  const sha = git.writeCommit({ message, tree, parents, author, committer });
  if (isSignedByGitHub) repo.signatures.set(sha, 'valid');
  else if (sent.signature) repo.signatures.set(sha, 'unknown_key');
  return created(gitCommitJson(repo, git.readCommit(sha)));
}

function getCommit({ repo, params: { commit_sha: sha = '' } }: RepoCall): Reply {
  if (repo.git.typeOf(sha) !== 'commit') throw notFound();
  return ok(gitCommitJson(repo, repo.git.readCommit(sha)));
}

function listCommits({ repo, request }: RepoCall): Reply {
  if (repo.git.refs().size === 0) throw new Refusal(409, 'Git Repository is empty.');
  const head = repo.git.resolve(`${request.url.searchParams.get('sha') ?? repo.defaultBranch}^{commit}`);
  if (!head) throw notFound();
  return paginate(request, repo.git.log(head).toReversed(), (page) => page.map((commit) => commitJson(repo, commit)));
}

function getCommitWithAccounts({ repo, params: { ref } }: RepoCall): Reply {
  const sha = repo.git.resolve(`${ref}^{commit}`);
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${ref}`);
  return ok(commitJson(repo, repo.git.readCommit(sha)));
}

function compare({ repo, request, params: { basehead = '' } }: RepoCall): Reply {
  const [base, head] = basehead.split('...').map((name) => repo.git.resolve(`${withoutOwner(repo, name)}^{commit}`));
  if (!base || !head) throw notFound();
  const mergeBase = repo.git.ask(['merge-base', base, head]);
  if (!mergeBase) throw new Refusal(404, `No common ancestor between ${basehead.replace('...', ' and ')}.`);

  const ahead = repo.git.log(`${base}..${head}`);
  const behindBy = repo.git.log(`${head}..${base}`).length;
  const page = `${htmlUrl(repo)}/compare/${base}...${head}`;
  const render = (commits: Commit[]) => ({
    url: `${apiUrl(repo)}/compare/${base}...${head}`,
    html_url: page,
    permalink_url: page,
    diff_url: `${page}.diff`,
    patch_url: `${page}.patch`,
    base_commit: commitJson(repo, repo.git.readCommit(base)),
    merge_base_commit: commitJson(repo, repo.git.readCommit(mergeBase)),
    status: statusOf(ahead.length, behindBy),
    ahead_by: ahead.length,
    behind_by: behindBy,
    total_commits: ahead.length,
    commits: commits.map((commit) => commitJson(repo, commit)),
  });
  const isPaged = ['page', 'per_page'].some((name) => request.url.searchParams.has(name));
  return isPaged ? paginate(request, ahead, render) : ok(render(ahead.slice(-MAX_UNPAGED_COMMITS)));
}

/** A branch may be written as `owner:branch`. */
export function withoutOwner(repo: Repo, name: string): string {
  return name.toLowerCase().startsWith(`${repo.owner.toLowerCase()}:`) ? name.slice(repo.owner.length + 1) : name;
}

function statusOf(aheadBy: number, behindBy: number): string {
  if (aheadBy > 0) return behindBy > 0 ? 'diverged' : 'ahead';
  return behindBy > 0 ? 'behind' : 'identical';
}

export const COMMIT_ROUTES: readonly Route[] = [
  gitRoute('POST', '/commits', createCommit),
  gitRoute('GET', '/commits/{commit_sha}', getCommit),
  repoRoute('GET', '/compare/{basehead}', ['contents', 'read'], compare),
  repoRoute('GET', '/commits', ['contents', 'read'], listCommits),
  repoRoute('GET', '/commits/{ref}', ['contents', 'read'], getCommitWithAccounts),
];
