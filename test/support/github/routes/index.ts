import { matchPath, notFound, type Reply, type Request } from '../http.js';
import type { World } from '../state.js';
import { ACCESS_ROUTES } from './access.js';
import { ACTIONS_ROUTES } from './actions.js';
import { CHECK_ROUTES } from './checks.js';
import { COMMIT_ROUTES } from './commits.js';
import { DELIVERY_ROUTES } from './deliveries.js';
import { ISSUE_ROUTES } from './issues.js';
import { PEOPLE_ROUTES } from './people.js';
import { PULL_ROUTES } from './pulls.js';
import { REACTION_ROUTES } from './reactions.js';
import { REF_ROUTES } from './refs.js';
import { REVIEW_ROUTES } from './reviews.js';
import { TREE_ROUTES } from './trees.js';

/** The first match serves. A ref may span segments, so `/commits/{ref}/status` stands before `/commits/{ref}`. */
export const ROUTES = [
  ACCESS_ROUTES,
  PEOPLE_ROUTES,
  DELIVERY_ROUTES,
  ISSUE_ROUTES,
  TREE_ROUTES,
  CHECK_ROUTES,
  COMMIT_ROUTES,
  REF_ROUTES,
  PULL_ROUTES,
  REVIEW_ROUTES,
  REACTION_ROUTES,
  ACTIONS_ROUTES,
].flat();

export function answerRest(world: World, request: Request): Reply {
  for (const { method, path, handle } of ROUTES) {
    const params = method === request.method && matchPath(path, request.url.pathname);
    if (params) return handle({ world, request, params });
  }
  throw notFound();
}
