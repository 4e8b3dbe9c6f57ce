import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { hostNameOf, type WebSettings } from '../runtime/settings/web-settings.js';
import { Refusal } from './http.js';

/** For every answer. Pages load only what this server ships; one form goes to GitHub, to register the App. */
export function securityHeaders(githubOrigin: string): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    `form-action 'self' ${githubOrigin}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  return {
    'content-security-policy': policy.join('; '),
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    // With `no-referrer`, a browser may hide the origin of the page's own requests.
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
  };
}

/** Another site can point its own name at this machine. It cannot do that with `localhost`, or with a number. */
export function requireOwnHost({ headers }: IncomingMessage, { hosts }: WebSettings): void {
  const name = hostNameOf(headers.host ?? '') ?? '';
  if (/(^|\.)localhost$/.test(name) || isIP(name.replace(/^\[|\]$/g, '')) || hosts.includes(name)) return;
  throw new Refusal(
    403,
    'This server does not answer to that host name.',
    'Its operator can add the name to PATCHPILOT_WEB_HOSTS.',
  );
}

/** A cookie that is `SameSite` still comes along from another port, and from a sibling domain. */
export function requireOwnSite({ headers }: IncomingMessage, { hosts }: WebSettings): void {
  const { origin, host, 'sec-fetch-site': site } = headers;
  const from = origin !== undefined && URL.canParse(origin) ? new URL(origin) : null;
  // A proxy may have replaced the header `Host`.
  const isOwnOrigin =
    origin === undefined || from?.host === host?.toLowerCase() || (from?.port === '' && hosts.includes(from.hostname));
  if (site === undefined ? isOwnOrigin : site === 'same-origin' || site === 'none') return;
  throw new Refusal(403, 'A request from another site is refused.', "Use the workspace's own page.");
}

/** Whom a limit counts. Whoever has one IPv6 address has its whole network. */
export function clientAddress({ headers, socket }: IncomingMessage, { isBehindProxy }: WebSettings): string {
  const forwarded = isBehindProxy ? String(headers['x-forwarded-for']).split(',').at(-1)?.trim() : undefined;
  const text = [forwarded, socket.remoteAddress].find((one) => one && ipaddr.isValid(one));
  if (!text) return 'unknown';
  const address = ipaddr.process(text);
  return address.kind() === 'ipv4' ? address.toString() : address.toByteArray().slice(0, 8).join('.');
}
