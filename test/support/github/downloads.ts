import { randomUUID } from 'node:crypto';
import type { Reply, Request } from './http.js';

const ATTACHMENT_LINK_LIFE_MS = 5 * 60_000;

export function isDownload({ url }: Request): boolean {
  return /^\/(storage|user-attachments)\//.test(url.pathname);
}

/** Logs and attachments. The repositories are private, so only a signed link gives them out. */
export class Downloads {
  readonly #attachments = new Map<string, Buffer>();
  readonly #links = new Map<string, { content: string | Buffer; expiresAtMs: number }>();

  constructor(private readonly site: { readonly url: string; nowMs(): number }) {}

  attach(bytes: Buffer): string {
    const url = `${this.site.url}/user-attachments/assets/${randomUUID()}`;
    this.#attachments.set(url, bytes);
    return url;
  }

  /** The link that rendered text has in place of an attachment's own. It keeps the id; any other URL stays whole. */
  signAttachment(url: string): string {
    const bytes = this.#attachments.get(url);
    return bytes ? this.sign(`1-${url.split('/').at(-1)}.png`, bytes, ATTACHMENT_LINK_LIFE_MS) : url;
  }

  sign(name: string, content: string | Buffer, lifeMs: number): string {
    const link = `${this.site.url}/storage/user/1/files/${name}?v=1&jwt=${randomUUID()}`;
    this.#links.set(link, { content, expiresAtMs: this.site.nowMs() + lifeMs });
    return link;
  }

  answer({ url, headers }: Request): Reply {
    if (headers.authorization) return { status: 400, body: 'A signed link takes no other credential.' };
    const link = this.#links.get(url.href);
    if (!link) return { status: 404, body: 'Not Found' };
    if (link.expiresAtMs <= this.site.nowMs()) return { status: 403, body: 'The link has expired.' };
    // Named by the link, whatever the bytes are.
    const type = url.pathname.endsWith('.png') ? 'image/png' : 'text/plain';
    return { status: 200, headers: { 'content-type': type }, body: link.content };
  }
}
