import { allows, requireToken, visibleRepo } from '../auth.js';
import { notAccessible, notFound, Refusal, type Reply, type Request } from '../http.js';
import { type Level, mayPush, type Repo, type Token, type World } from '../state.js';

export interface Call {
  readonly world: World;
  readonly request: Request;
  readonly params: Record<string, string>;
}

export interface RepoCall extends Call {
  readonly repo: Repo;
  readonly token: Token;
}

export interface Route {
  readonly method: string;
  readonly path: string;
  readonly handle: (call: Call) => Reply;
}

/** A route below `/repos/{owner}/{repo}`, open to a token that covers the repository and has the permission. */
export function repoRoute(
  method: string,
  path: string,
  [permission, level]: [string, Level],
  handle: (call: RepoCall) => Reply,
): Route {
  return {
    method,
    path: `/repos/{owner}/{repo}${path}`,
    handle(call) {
      const token = requireToken(call.world, call.request);
      const repo = visibleRepo(call.world, token, call.params);
      if (!repo) throw notFound();
      if (!allows(token.permissions, permission, level)) throw notAccessible();
      // GitHub tells a person who may not push that there is nothing there.
      if (token.user && permission === 'contents' && level === 'write' && !mayPush(repo, token.user)) throw notFound();
      return handle({ ...call, repo, token });
    },
  };
}

/** A route of the git data API, none of which works before the first commit. */
export function gitRoute(method: string, path: string, handle: (call: RepoCall) => Reply): Route {
  return repoRoute(method, `/git${path}`, ['contents', method === 'GET' ? 'read' : 'write'], (call) => {
    if (call.repo.git.refs().size === 0) throw new Refusal(409, 'Git Repository is empty.');
    return handle(call);
  });
}
