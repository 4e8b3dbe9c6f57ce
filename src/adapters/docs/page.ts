import type { IncomingMessage } from 'node:http';
import type { FetchResult } from '../../core/ports/docs.js';
import { decodeText, oneLine } from '../../core/text.js';
import { bodyOf, type Route, Unavailable, visit } from './download.js';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const CHARSET = /charset\s*=\s*["']?([\w:.-]+)/i;
const BYTE_ORDER_MARK = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/;

/** As in a browser: a byte order mark, then the header, then the page's own word. */
function decode(bytes: Buffer, contentType: string): string {
  const start = bytes.toString('latin1', 0, 2048);
  const charset = CHARSET.exec(`${contentType} ${start.match(/<meta[^>]*>/gi)?.join(' ')}`)?.[1];
  if (!charset || BYTE_ORDER_MARK.test(start)) return decodeText(bytes);
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return decodeText(bytes);
  }
}

async function read(response: IncomingMessage): Promise<{ title: string; text: string }> {
  if (response.statusCode !== 200) throw new Unavailable('unreachable', `the server answered ${response.statusCode}`);
  const type = response.headers['content-type'] ?? '';
  if (!/^(text\/|application\/xhtml|$)/i.test(type))
    throw new Unavailable('unreadable', `it is ${oneLine(type, 60)}, not HTML or text`);
  const source = decode(await bodyOf(response), type);
  const isHtml = type ? /html/i.test(type) : /^\s*</.test(source);
  const page = isHtml
    ? (await import('./html.js')).readHtml(source)
    : { title: '', text: source.replace(/<!--[\s\S]*?(-->|$)/g, '').trim() };
  if (page.text === '') throw new Unavailable('unreadable', 'it shows no text unless its scripts are run');
  return { title: page.title || (/^# (.+)/m.exec(page.text)?.[1] ?? ''), text: page.text };
}

export async function fetchPage(
  route: Route,
  first: URL,
  mayFollow: (url: URL) => boolean,
  signal: AbortSignal,
): Promise<FetchResult> {
  const result = await visit(route, signal, async (get): Promise<FetchResult> => {
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await get(url);
      const { statusCode = 0, headers } = response;
      if (!REDIRECTS.includes(statusCode) || !headers.location)
        return { kind: 'page', url: url.href, ...(await read(response)) };
      response.destroy();
      const next = URL.parse(headers.location, url.href);
      if (!next || !mayFollow(next)) {
        const place = next?.host ? `${next.protocol}//${oneLine(next.host, 100)}` : 'no web address';
        throw new Unavailable('redirected', `it leads off the official sites, to ${place}`);
      }
      url = Object.assign(next, { hash: '' });
    }
    throw new Unavailable('redirected', `it redirects more than ${MAX_REDIRECTS} times`);
  });
  return result instanceof Unavailable ? { kind: 'refused', code: result.code, reason: result.message } : result;
}
