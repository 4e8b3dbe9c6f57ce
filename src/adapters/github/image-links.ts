import MarkdownIt from 'markdown-it';

const parser = new MarkdownIt({ html: true });
const IMG_SOURCE = /<img\s(?:[^<>]*?\s)?src\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))/gi;

/** The addresses of the images that this Markdown shows, in their order. One that is quoted as code shows nothing. */
export function imagesInMarkdown(markdown: string): string[] {
  return imagesInHtml(parser.render(markdown));
}

export function imagesInHtml(html: string): string[] {
  return [...html.matchAll(IMG_SOURCE)].map(([, ...forms]) => parser.utils.unescapeAll(forms.join('')));
}
