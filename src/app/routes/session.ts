import { readFile } from 'node:fs/promises';
import { assetUrl } from '../../core/assets.js';
import { newSecret, SIGN_IN_SECONDS } from '../../runtime/access/sign-ins.js';
import { notSignedIn } from '../caller.js';
import { type Session, sessionSchema, signInSchema } from '../contract/session.js';
import { setCookie } from '../cookies.js';
import { Refusal } from '../http.js';
import { type Exchange, jsonRoute, type Route } from './route.js';

const VISIT_SECONDS = 86_400;
const path = '/api/session';

export const SESSION_ROUTES: readonly Route[] = [
  jsonRoute({
    method: 'GET',
    path,
    summary: "What the caller can do here. A stranger gets 401, or in a public demo a visitor's cookie.",
    access: 'browsers',
    reply: sessionSchema,
    answer: describeSession,
  }),
  jsonRoute({
    method: 'POST',
    path,
    summary: "Sign in with the operator's token, and get a cookie",
    access: 'browsers',
    body: signInSchema,
    status: 204,
    async answer({ signIns, body, address, response }) {
      if (!signIns.isToken(body.token.trim(), address)) {
        const remedy = 'Use the one that `patchpilot serve` printed, or the value of PATCHPILOT_WEB_TOKEN.';
        throw new Refusal(401, 'That is not the token.', remedy);
      }
      setCookie(response, 'operator', await signIns.add(), SIGN_IN_SECONDS);
    },
  }),
  jsonRoute({
    method: 'DELETE',
    path,
    summary: "Sign out. A visitor's runs are stopped and forgotten.",
    access: 'users',
    status: 204,
    async answer({ caller, signIns, demo, response }) {
      if (caller.by !== 'cookie') return;
      if (caller.role === 'operator') await signIns.delete(caller.secret);
      else demo?.forget(caller.secret);
      setCookie(response, caller.role, '', 0);
    },
  }),
];

async function describeSession({ caller, workspace, demo, registration, response }: Exchange): Promise<Session> {
  const { version } = JSON.parse(await readFile(assetUrl('../package.json'), 'utf8'));
  if (caller.role === 'operator')
    return { role: 'operator', version, hasApp: !registration, demo: null, ...(await workspace.describe()) };
  if (!demo) throw notSignedIn();
  if (caller.role === 'stranger') setCookie(response, 'visitor', newSecret(), VISIT_SECONDS);
  const unsaid = { hasApp: false, model: null, sandboxProblem: null, folder: null, vendors: [] };
  return { role: 'visitor', version, ...unsaid, ...demo.describe() };
}
