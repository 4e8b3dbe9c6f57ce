import { matchPath, notFound, type Reply, type Request } from '../http.js';
import type { World } from '../state.js';
import { ACCESS_ROUTES } from './access.js';
import { CHECK_ROUTES } from './checks.js';
import { COMMIT_ROUTES } from './commits.js';
import { ISSUE_ROUTES } from './issues.js';
import { PULL_ROUTES } from './pulls.js';
import { REF_ROUTES } from './refs.js';
import { TREE_ROUTES } from './trees.js';

export const ROUTES = [
  ACCESS_ROUTES,
  ISSUE_ROUTES,
  TREE_ROUTES,
  COMMIT_ROUTES,
  REF_ROUTES,
  PULL_ROUTES,
  CHECK_ROUTES,
].flat();

export function answerRest(world: World, request: Request): Reply {
  for (const { method, path, handle } of ROUTES) {
    const params = method === request.method && matchPath(path, request.url.pathname);
    if (params) return handle({ world, request, params });
  }
  throw notFound();
}
