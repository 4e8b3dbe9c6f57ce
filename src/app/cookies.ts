import type { IncomingMessage, ServerResponse } from 'node:http';

type Holder = 'operator' | 'visitor';

/** A browser shares cookies between the ports of a host, and two servers must not sign each other out. */
const nameOf = (holder: Holder, { socket }: IncomingMessage) => `patchpilot_${holder}_${socket.localPort}`;

export function readCookie(request: IncomingMessage, holder: Holder): string | undefined {
  return new RegExp(`(?:^|; *)${nameOf(holder, request)}=([\\w-]{43})(?:;|$)`).exec(request.headers.cookie ?? '')?.[1];
}

export function setCookie(response: ServerResponse, holder: Holder, secret: string, seconds: number): void {
  const { origin, referer, 'x-forwarded-proto': protocol } = response.req.headers;
  const isSecure = /^https/i.test(String(origin ?? referer ?? protocol));
  const attributes = `Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Strict${isSecure ? '; Secure' : ''}`;
  response.appendHeader('set-cookie', `${nameOf(holder, response.req)}=${secret}; ${attributes}`);
}
