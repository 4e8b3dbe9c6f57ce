import type { IncomingMessage, ServerResponse } from 'node:http';
import { PatchPilotError } from '../core/errors.js';
import { clientAddress, requireOwnHost, requireOwnSite } from './browser-guard.js';
import { identify, notSignedIn, STRANGER } from './caller.js';
import { Refusal, reply, replyProblem } from './http.js';
import { ROUTES } from './routes/index.js';
import { replyPage } from './routes/pages.js';
import type { Backend, Caller, Route } from './routes/route.js';

const ALLOWED: Record<Route['access'], readonly Caller['role'][]> = {
  machines: ['stranger'],
  browsers: ['stranger', 'visitor', 'operator'],
  users: ['visitor', 'operator'],
  operator: ['operator'],
};

const PATTERNS = ROUTES.map((route) => {
  const source = route.path.replaceAll('.', '\\.').replace(/\{(\w+)\}/g, '(?<$1>[\\w-][\\w.-]{0,199})');
  return { route, pattern: new RegExp(`^${source}$`) };
});

/** Answers every request, and never rejects. */
export async function answer(backend: Backend, request: IncomingMessage, response: ServerResponse): Promise<void> {
  for (const [name, value] of Object.entries(backend.headers)) response.setHeader(name, value);
  try {
    await dispatch(backend, request, response);
  } catch (err) {
    const isExpected = err instanceof Refusal || err instanceof PatchPilotError;
    if (!isExpected && !request.errored) backend.log.error({ err }, 'A request failed.');
    if (response.headersSent) response.destroy();
    else if (isExpected) replyProblem(response, err);
    else replyProblem(response, new Refusal(500, 'PatchPilot met an error of its own.', 'Its log has the details.'));
  }
}

async function dispatch(backend: Backend, request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const [, path = '', query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  const onPath = PATTERNS.filter(({ pattern }) => pattern.test(path));
  const found = onPath.find(({ route }) => route.method === method);
  if (backend.stopping.aborted && path !== '/healthz') return reply(response, 503, 'PatchPilot is stopping.');

  const isApi = /^\/(api|metrics)(\/|$)/.test(path);
  // A stranger does not learn which addresses the API has, apart from those that are open to all.
  const known = found ?? onPath.find(({ route }) => route.access === 'machines');
  const access = known?.route.access ?? (isApi ? 'operator' : 'browsers');
  const address = clientAddress(request, backend.web);
  const caller = access === 'machines' ? STRANGER : await identify(backend, request, address);
  if (!ALLOWED[access].includes(caller.role)) throw notSignedIn();
  if (access !== 'machines') {
    // No other site can make a browser send the token, so a proxy may pass it on under any name.
    if (caller.by !== 'token') requireOwnHost(request, backend.web);
    // Any site may link to a page.
    if (isApi) requireOwnSite(request, backend.web);
    if (isApi && caller.role !== 'operator') backend.demo?.countRequest(address);
  }
  if (!found && !isApi && request.headers.accept?.includes('text/html'))
    return replyPage(response, 404, backend.webFolder);
  if (!found) throw new Refusal(404, 'There is nothing at this address.', 'See /api/openapi.json.');

  const params = { ...found.pattern.exec(path)?.groups };
  return found.route.answer({
    ...backend,
    request,
    response,
    caller,
    address,
    params,
    search: new URLSearchParams(query),
  });
}
