import { z } from 'zod';
import { announce, openPull, openPullsFrom, setState } from '../changes.js';
import { created, notFound, ok, paginate, parseBody, type Reply, validationFailed } from '../http.js';
import { commitJson } from '../json/commits.js';
import { pullJson, pullSummaryJson } from '../json/threads.js';
import { actorOf, isSameName, type Pull, pullsOf, type Repo, stateOf } from '../state.js';
import { withoutOwner } from './commits.js';
import { type RepoCall, type Route, repoRoute } from './route.js';

const MAX_CHARACTERS = { title: 256, body: 65_536 };

const NewPull = z.object({
  title: z.string(),
  body: z.string().optional(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().default(false),
});
// There is no `draft` here: only GraphQL can change it.
const PullUpdate = NewPull.pick({ title: true, body: true, base: true })
  .extend({ state: z.enum(['open', 'closed']) })
  .partial();

const refuse = (message: string) => validationFailed('PullRequest', { message });

function listPulls({ repo, request }: RepoCall): Reply {
  const { state = 'open', head = '', base, direction } = Object.fromEntries(request.url.searchParams);
  // GitHub ignores a `head` that lacks its `owner:`, and lists everything.
  const [, headOwner, branch] = /^(.+?):(.+)$/.exec(head) ?? [];
  const matches = pullsOf(repo)
    .filter((thread) => state === 'all' || state === stateOf(thread))
    .filter(({ pull }) => !headOwner || (isSameName(pull.headOwner, headOwner) && pull.head === branch))
    .filter(({ pull }) => !base || pull.base === base);
  const ordered = direction === 'asc' ? matches : matches.toReversed();
  return paginate(request, ordered, (page) => page.map((thread) => pullSummaryJson(repo, thread)));
}

function createPull({ world, repo, request, token }: RepoCall): Reply {
  const { title, body, base, draft, ...asked } = parseBody(request, NewPull);
  const fork = world.repos.find((other) => other.parent === repo && withoutOwner(other, asked.head) !== asked.head);
  const home = fork ?? repo;
  const head = withoutOwner(home, asked.head);
  requireFittingText({ title, body });
  const headSha = requireBranch(home, 'head', head);
  const baseSha = requireBranch(repo, 'base', base);
  requireNoOpenPull(repo, head, base);
  requireCommitsBetween(repo, { base, baseSha, head, headSha });
  if (draft && !repo.draftsAllowed) throw refuse('Draft pull requests are not supported in this repository.');
  const fields = { title, body: body || null, author: actorOf(world, token) };
  return created(
    pullJson(repo, openPull(repo, fields, { head, headOwner: home.owner, headSha, base, baseSha, draft })),
  );
}

function updatePull(call: RepoCall): Reply {
  const { world, repo, request } = call;
  const thread = pullOf(call);
  const { pull } = thread;
  const { title, body, base, state } = parseBody(request, PullUpdate);
  requireFittingText({ title, body });
  if (state === 'open' && pull.merge) throw refuse('state cannot be changed. The pull request has been merged.');
  if (state === 'open' && thread.closedAt) requireNoOpenPull(repo, pull.head, base ?? pull.base);
  if (base !== undefined && base !== pull.base) {
    const moved = { base, baseSha: requireBranch(repo, 'base', base) };
    requireCommitsBetween(repo, { ...pull, ...moved });
    Object.assign(pull, moved);
  }
  thread.title = title ?? thread.title;
  if (body !== undefined) thread.body = body || null;
  thread.updatedAt = world.timestamp();
  if (state && state !== stateOf(thread)) announce(setState(repo, thread, state, world.app.botLogin));
  return ok(pullJson(repo, thread));
}

export function pullOf({ repo, params }: RepoCall): Pull {
  const thread = pullsOf(repo).find(({ number }) => number === Number(params.pull_number));
  if (!thread) throw notFound();
  return thread;
}

function listCommits(call: RepoCall): Reply {
  const { repo, request } = call;
  const { baseSha, headSha } = pullOf(call).pull;
  return paginate(request, repo.git.log(`${baseSha}..${headSha}`), (page) =>
    page.map((commit) => commitJson(repo, commit)),
  );
}

function requireFittingText(text: { title: string | undefined; body: string | undefined }): void {
  if (text.title?.trim() === '') throw validationFailed('PullRequest', { code: 'missing_field', field: 'title' });
  for (const field of ['title', 'body'] as const) {
    const limit = MAX_CHARACTERS[field];
    if ([...(text[field] ?? '')].length > limit) {
      throw validationFailed('Issue', { field, message: `${field} is too long (maximum is ${limit} characters)` });
    }
  }
}

function requireBranch(repo: Repo, field: 'head' | 'base', name: string): string {
  const sha = repo.git.branch(name);
  if (!sha) throw validationFailed('PullRequest', { code: 'invalid', field });
  return sha;
}

function requireNoOpenPull(repo: Repo, head: string, base: string): void {
  if (openPullsFrom(repo, head).some(({ pull }) => pull.base === base)) {
    throw refuse(`A pull request already exists for ${repo.owner}:${head}.`);
  }
}

function requireCommitsBetween(
  repo: Repo,
  { base, baseSha, head, headSha }: Record<'base' | 'baseSha' | 'head' | 'headSha', string>,
): void {
  const mergeBase = repo.git.ask(['merge-base', baseSha, headSha]);
  if (!mergeBase) throw refuse(`The ${head} branch has no history in common with ${base}`);
  if (mergeBase === headSha) throw refuse(`No commits between ${base} and ${head}`);
}

export const PULL_ROUTES: readonly Route[] = [
  repoRoute('GET', '/pulls', ['pull_requests', 'read'], listPulls),
  repoRoute('POST', '/pulls', ['pull_requests', 'write'], createPull),
  repoRoute('GET', '/pulls/{pull_number}', ['pull_requests', 'read'], (call) => ok(pullJson(call.repo, pullOf(call)))),
  repoRoute('PATCH', '/pulls/{pull_number}', ['pull_requests', 'write'], updatePull),
  repoRoute('GET', '/pulls/{pull_number}/commits', ['pull_requests', 'read'], listCommits),
];
