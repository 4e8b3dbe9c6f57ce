import { requireToken } from '../auth.js';
import { notAccessible, ok, type Reply } from '../http.js';
import { userJson } from '../json/accounts.js';
import { repositoryJson } from '../json/repositories.js';
import { isSameName, type Repo } from '../state.js';
import { type Call, type RepoCall, type Route, repoRoute } from './route.js';

function getUser({ world, request }: Call): Reply {
  const { user } = requireToken(world, request);
  if (!user) throw notAccessible();
  const unset = { name: null, company: null, blog: null, location: null, email: null, hireable: null, bio: null };
  const counts = { public_repos: 0, public_gists: 0, followers: 0, following: 0 };
  const times = { created_at: '2026-01-01T00:00:00Z', updated_at: '2026-01-01T00:00:00Z' };
  return ok({ ...userJson(world, user), ...unset, ...counts, ...times });
}

/** A person has one fork of a repository at most, and asking again gives that one. */
function createFork({ world, repo, token: { user } }: RepoCall): Reply {
  if (!user) throw notAccessible();
  const fork =
    world.repos.find(({ parent, owner }) => parent === repo && isSameName(owner, user)) ?? addFork(repo, user);
  return { status: 202, body: repositoryJson(fork) };
}

function addFork(parent: Repo, owner: string): Repo {
  const { world } = parent;
  const fork: Repo = {
    ...parent,
    parent,
    owner,
    name: world.findRepo(owner, parent.name) ? `${parent.name}-1` : parent.name,
    id: world.idOf('fork', `${owner}/${parent.id}`),
    installationId: world.idOf('installation', owner),
    git: parent.git.fork(owner, parent.defaultBranch),
    roles: new Map(),
    threads: [],
    checkRuns: [],
    workflowRuns: [],
    statuses: [],
  };
  world.repos.push(fork);
  return fork;
}

export const PEOPLE_ROUTES: readonly Route[] = [
  { method: 'GET', path: '/user', handle: getUser },
  repoRoute('POST', '/forks', ['contents', 'read'], createFork),
];
