import { ACTION_ROUTES } from './actions.js';
import { PAGE_ROUTES } from './pages.js';
import { REGISTRATION_ROUTES } from './registration.js';
import type { Route } from './route.js';
import { RUN_ROUTES } from './runs.js';
import { SERVICE_ROUTES } from './service.js';
import { SESSION_ROUTES } from './session.js';

/** Everything that the server answers. The OpenAPI description is made from this list. */
export const ROUTES: readonly Route[] = [
  ...SESSION_ROUTES,
  ...RUN_ROUTES,
  ...ACTION_ROUTES,
  ...REGISTRATION_ROUTES,
  ...SERVICE_ROUTES,
  ...PAGE_ROUTES,
];
