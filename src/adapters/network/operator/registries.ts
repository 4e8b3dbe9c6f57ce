import { unescape as decodeLeniently } from 'node:querystring';
import { targetOf } from '../hosts.js';
import type { Credential } from '../options.js';
import { invalidSetting } from './config.js';

/** Gathers the operator's registries, and takes the secrets out of their addresses. */
export class Registries {
  readonly urls: string[] = [];
  readonly credentials: Credential[] = [];
  readonly secrets: string[] = [];

  /**
   * Notes a mirror, and gives its address as a sandbox may see it: `undefined` if it is not on the web, as a folder of
   * the worker's is not. A password in it is sent under `scope(address)`.
   */
  mirror(text: string | undefined, source: string, scope = (address: string) => address): string | undefined {
    if (!text || !/^https?:/i.test(text)) return undefined;
    const { url, authorization } = this.split(text, source);
    this.urls.push(url);
    if (authorization) this.authorize(scope(url), authorization, source);
    return url;
  }

  /** Of two credentials for one address, the first is used. */
  authorize(address: string, authorization: string, source: string): void {
    if (!/^[\x20-\x7e]+$/.test(authorization))
      throw invalidSetting(source, 'has a token with characters that no header can carry', 'Copy the token again.');
    this.credentials.push({ url: this.split(address, source).url, authorization });
    this.secrets.push(authorization.replace(/^(Basic|Bearer) /, ''));
  }

  /** The header for `user:password`. */
  basic(login: string): string {
    const encoded = Buffer.from(login).toString('base64');
    const [user = '', ...rest] = login.split(':');
    this.secrets.push(encoded, rest.join(':') || user);
    return `Basic ${encoded}`;
  }

  split(text: string, source: string): { url: string; authorization: string | null } {
    const url = URL.parse(text);
    if (!url || !/^https?:$/.test(url.protocol) || !targetOf(url))
      throw invalidSetting(source, 'has an address that is not a valid http or https URL', 'Correct it, or unset it.');
    const { origin, pathname, username, password } = url;
    if (password) this.secrets.push(password);
    const authorization = username || password ? this.basic(decodeLeniently(`${username}:${password}`)) : null;
    return { url: `${origin}${pathname}`, authorization };
  }
}
