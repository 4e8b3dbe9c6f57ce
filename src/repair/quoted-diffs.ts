import MarkdownIt from 'markdown-it';
import type { Task } from '../core/task.js';
import { oneLine } from '../core/text.js';

const MAX_QUOTED_DIFFS = 10;
const FILE_HEADER = /^([ \t]*)(?:diff --git |--- \S.*\n\1\+\+\+ \S)/m;
/** A diff pasted without a fence runs for as long as its lines look like one, and not into a list below it. */
const BARE_DIFF =
  /^(?:diff --git |--- \S.*\n\+\+\+ \S).*(?:\n(?:[-+ @\\].*|(?:diff|index|new|old|deleted|rename|similarity) .*|(?=\n(?!- \w)(?:[-+ @]|diff -))))*/gm;

export interface QuotedDiff {
  text: string;
  /** Where it stood, and the words that led up to it. */
  summary: string;
}

/** The diffs in the hint, the issue and its comments, in that order. */
export function findQuotedDiffs({ issue, hint }: Task): QuotedDiff[] {
  const places = [
    { where: 'in the request', markdown: hint ?? '' },
    { where: 'in the issue', markdown: issue.body },
    ...issue.comments.map(({ body }) => ({ where: 'in a comment', markdown: body })),
  ];
  const found = places.flatMap(({ where, markdown }) =>
    diffsIn(markdown).map(({ text, lead }, index, all) => {
      const name = `${all.length > 1 ? `Diff ${index + 1}` : 'The diff'} ${where}`;
      return { text, summary: lead ? `${name}: “${oneLine(lead.replace(/:\s*$/, ''), 200)}”` : name };
    }),
  );
  const isFirst = ({ text }: QuotedDiff, index: number) => found.findIndex((other) => other.text === text) === index;
  return found.filter(isFirst).slice(0, MAX_QUOTED_DIFFS);
}

/** A diff inside an HTML comment is left out: the maintainer never saw it. */
export function diffsIn(markdown: string): { text: string; lead: string }[] {
  const text = markdown.replace(/\r\n/g, '\n');
  // These tags would swallow a fence that follows without a blank line. No line of a diff starts with one.
  const unfolded = text.replace(/^<\/?(details|summary)\b.*/gim, (line) =>
    line.replace(/<\/?(details|summary)( open)?>/gi, '\n'),
  );
  const tokens = new MarkdownIt({ html: true }).parse(unfolded, {});
  let isHidden = false;
  const blocks = tokens.flatMap(({ type, content }, index) => {
    if (type === 'html_block') isHidden = endsInComment((isHidden ? '<!--' : '') + content);
    const [header, indent = ''] = FILE_HEADER.exec(content) ?? [];
    if (isHidden || !['fence', 'code_block'].includes(type) || !header) return [];
    const previous = tokens[index - 2];
    const lead = previous?.type === 'inline' ? previous.content : '';
    return { text: `\n${content}`.replaceAll(`\n${indent}`, '\n').slice(1), lead };
  });
  if (blocks.length > 0) return blocks;

  return [...text.matchAll(BARE_DIFF)].flatMap(({ 0: diff, index }) =>
    endsInComment(text.slice(0, index)) || diff.includes('<!--') ? [] : { text: `${diff}\n`, lead: '' },
  );
}

function endsInComment(html: string): boolean {
  return html.lastIndexOf('<!--') > html.lastIndexOf('-->');
}
