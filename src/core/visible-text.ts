import type { Issue } from './task.js';
import { visibleCharacters } from './visible/characters.js';
import { InlineReader } from './visible/inline.js';
import { parseMarkdown, type Token } from './visible/parser.js';

/** A line with no words: blank, a rule, an underline, an empty item, or the line below a table's head. */
const PUNCTUATION_ONLY = /^(?:[\s>*+_=|:#-]|\d{1,9}[.)])*$/;
const LANGUAGE = /^[\w+#.-]{1,20}$/;
const MAX_INDENT = 40;

/** A block that holds no others: a paragraph, a heading, a table's row, code or raw HTML. */
interface Leaf {
  token: Token;
  cells: Token[];
  /** The labels of the footnotes that it stands in. */
  footnotes: readonly string[];
}

/** The issue as the maintainer who approved it saw it. */
export function withoutHiddenText(issue: Issue): Issue {
  return {
    ...issue,
    // A title is not Markdown: GitHub shows a comment in it like any other text.
    title: visibleCharacters(issue.title),
    body: visibleText(issue.body),
    comments: issue.comments
      .map((comment) => ({ ...comment, body: visibleText(comment.body) }))
      .filter(({ body }) => body.trim() !== ''),
  };
}

/**
 * The Markdown without what GitHub does not show of it, where instructions for a model could pass a maintainer unseen.
 * A block that hides nothing stays exactly as it was typed, so that a quoted diff still applies.
 */
export function visibleText(markdown: string): string {
  const source = markdown.replaceAll('\0', '\ufffd');
  const lines = source.split(/(?<=\n|\r(?!\n))/);
  // Words stay only if a block shows them. That leaves out link definitions, which make no token.
  const shown = lines.map((line) => (PUNCTUATION_ONLY.test(line) ? line : ''));
  const reader = new InlineReader();
  for (const leaf of leavesOf(parseMarkdown(source))) {
    const [start, end] = leaf.token.map ?? [0, 0];
    shown.fill('', start, end);
    if (leaf.footnotes.every((label) => reader.hasCited(label)))
      shown[start] = visibleLeaf(leaf, lines.slice(start, end), reader);
  }
  // Last, since an invisible character can be what keeps a line from opening a code block.
  return visibleCharacters(shown.join(''));
}

function leavesOf(tokens: readonly Token[]): Leaf[] {
  const leaves: Leaf[] = [];
  let footnotes: string[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'footnote_open') footnotes = [...footnotes, token.info];
    else if (token.type === 'footnote_close') footnotes = footnotes.slice(0, -1);
    else if (['th_open', 'td_open'].includes(tokens[index - 1]?.type ?? '')) leaves.at(-1)?.cells.push(token);
    else if (['inline', 'tr_open', 'fence', 'code_block', 'html_block'].includes(token.type))
      leaves.push({ token, cells: [], footnotes });
  }
  return leaves;
}

function visibleLeaf({ token, cells }: Leaf, lines: string[], reader: InlineReader): string {
  if (token.type === 'inline') return withContent(lines, token.content, reader.read(token));
  if (token.type === 'html_block') return withContent(lines, token.content, reader.html.read(token.content));
  if (token.type === 'tr_open')
    return withCells(
      lines.join(''),
      cells.map((cell) => reader.read(cell)),
    );
  if (reader.html.isHiding) return '';
  return token.type === 'fence' ? withLanguageOnly(lines, token) : lines.join('');
}

const lineEnd = (line = '') => /\r?\n$|\r$/.exec(line)?.[0] ?? '';

/** The block's lines with other content, behind the same marks of lists, quotes and headings. */
function withContent(lines: string[], before: string, after: string): string {
  if (after === before) return lines.join('');
  if (after.trim() === '') return '';
  const [first = ''] = lines;
  const opening = before.split('\n', 1).join('').trim();
  const marks = first.slice(0, Math.max(0, first.lastIndexOf(opening)));
  const nextLine = (lineEnd(first) || '\n') + marks.slice(0, MAX_INDENT).replace(/[^>\t]/g, ' ');
  return marks + after.trim().replaceAll('\n', nextLine) + lineEnd(lines.at(-1));
}

/** A row shows no more cells than the table's head has. */
function withCells(line: string, cells: string[]): string {
  const filled = cells.slice(0, cells.findLastIndex(Boolean) + 1).map((cell) => cell.replaceAll('|', '\\|'));
  const row = `${/^[ \t>]*/.exec(line)?.[0]}| ${filled.join(' | ')} |${lineEnd(line)}`;
  const words = (text: string) => text.replace(/[\s|]/g, '');
  return words(row) === words(line) ? line : row;
}

/** What follows a fence is never shown, but a language shows in the colours. */
function withLanguageOnly([first = '', ...rest]: string[], { markup, info }: Token): string {
  const [word = ''] = info.trim().split(/\s/, 1);
  const language = LANGUAGE.test(word) ? word : '';
  const opening = first.slice(0, first.indexOf(markup) + markup.length) + language + lineEnd(first);
  return (language === info.trim() ? first : opening) + rest.join('');
}
