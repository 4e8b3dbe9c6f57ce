import fc from 'fast-check';
import MarkdownIt from 'markdown-it';

const markdown = new MarkdownIt({ html: true, linkify: true });
// Like GitHub, it links what has a scheme or an @, and not every word with a dot in it.
markdown.linkify.set({ fuzzyLink: false }).add('//', null);

const PIECES = [
  ...'`*_~[]()<>!#@&|\\$-+=:.1 a\n\r\t\0\u2028é🐛',
  ...['\ud83d', '\x1b[31m', '``', '````', '~~~', '\n\n', '    ', '` `', '**', '__', '---', '1. ', '1) ', '> '],
  ...['</details>', '<!--', '<img src=x>', '[x](y)', '[x]: y', '&#64;', '&#35;', '&amp;', '| a | b |\n|-|-|'],
  ...['@acme/all', 'closes #3', 'Fixes acme/widgets#3', 'GH-3', 'a@b.example', 'mailto:a@b.example'],
  ...['https://x.example/issues/3', 'HTTP://X.EXAMPLE', 'ftp://x.example', 'www.x.example', 'http://', 'x.example'],
];

/** Text made of all that means something to Markdown or to GitHub. */
export const markup = fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: 'max' }).map((all) => all.join(''));

/** What a reader gets: the kinds of element, the words outside code, and the code blocks. */
export function render(source: string) {
  const tokens = markdown.parse(source, {}).flatMap((token) => token.children ?? token);
  const contents = (...types: string[]) => tokens.flatMap((t) => (types.includes(t.type) ? t.content : []));
  return {
    elements: tokens.map(({ type }) => type).filter((type) => !['text', 'code_inline'].includes(type)),
    words: contents('text').join('\n'),
    spans: contents('code_inline'),
    fences: contents('fence'),
    html: contents('html_block', 'html_inline').join(''),
  };
}

/** What GitHub would turn into a mention, a reference to an issue, or a link. */
export function liveParts(words: string): string[] {
  return words.match(/@\w+|#\d+|\bGH-\d+|\/(issues|pull)\/\d+|(https?|ftp):\/\/\w|(?<![a-z\d])www\.\w/gi) ?? [];
}
