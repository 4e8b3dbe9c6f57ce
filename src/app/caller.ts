import type { IncomingMessage } from 'node:http';
import { readCookie } from './cookies.js';
import { Refusal } from './http.js';
import type { Backend, Caller } from './routes/route.js';

export const STRANGER: Caller = { role: 'stranger', by: null };

export const notSignedIn = () =>
  new Refusal(
    401,
    'You are not signed in.',
    'Sign in, or send the header "Authorization: Bearer" with the value of PATCHPILOT_WEB_TOKEN.',
  );

/** A visitor's cookie is no more than a name for their own runs, so any will do. */
export async function identify({ signIns, demo }: Backend, request: IncomingMessage, address: string): Promise<Caller> {
  const token = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (token !== undefined && signIns.isToken(token, address)) return { role: 'operator', by: 'token' };
  const secret = readCookie(request, 'operator');
  if (secret && (await signIns.has(secret))) return { role: 'operator', by: 'cookie', secret };
  const visitor = demo && readCookie(request, 'visitor');
  return visitor ? { role: 'visitor', by: 'cookie', secret: visitor } : STRANGER;
}
