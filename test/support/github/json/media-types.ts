import MarkdownIt from 'markdown-it';
import type { Call } from '../routes/route.js';

const markdown = new MarkdownIt({ html: true });

/** Adds `body_html` for a request that asks for the `full` media type. */
export function inMediaType<T extends { body: string | null }>({ world, request }: Call, json: T) {
  if (!/\.full\b/.test(request.headers.accept ?? '') || json.body === null) return json;
  const body_html = markdown
    .render(json.body)
    .replace(/<!--.*?-->/gs, '')
    .replace(/(?<=<img\b[^>]*\bsrc=["']?)[^"'\s>]+/gi, (url) =>
      world.downloads.signAttachment(url).replace('&', '&amp;'),
    );
  return { ...json, body_html };
}
