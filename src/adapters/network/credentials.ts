import { unescape as decodeLeniently } from 'node:querystring';
import { type Target, targetOf } from './hosts.js';
import type { Credential } from './options.js';

/** A server may decode a path, or cut it at `;`, before it resolves `..`. The URL parser sees neither. */
function mayClimb(path: string): boolean {
  return /(^|[/\\])\.\.($|[/\\;\0])/.test(decodeLeniently(decodeLeniently(path)));
}

const asFolder = (path: string) => path.replace(/\/?$/, '/');

/** The header for a request: only for reading, and only under a registry's own address. The longest address wins. */
export function authorizationFor(credentials: readonly Credential[], method: string, url: URL): string | undefined {
  if (!['GET', 'HEAD'].includes(method) || mayClimb(url.pathname)) return undefined;
  const covering = credentials.filter((credential) => {
    const { origin, pathname } = new URL(credential.url);
    return origin === url.origin && asFolder(url.pathname).startsWith(asFolder(pathname));
  });
  return covering.toSorted((a, b) => asFolder(b.url).length - asFolder(a.url).length)[0]?.authorization;
}

/** The origin of the registry at a target, if the worker holds a credential for one. */
export function guardedOrigin(credentials: readonly Credential[], { host, port }: Target): URL | undefined {
  return credentials
    .map(({ url }) => new URL('/', url))
    .find((origin) => {
      const target = targetOf(origin);
      return target?.host === host && target.port === port;
    });
}
