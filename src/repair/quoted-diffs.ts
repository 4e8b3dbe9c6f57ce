import MarkdownIt from 'markdown-it';
import type { Task } from '../core/task.js';
import { oneLine } from '../core/text.js';

const MAX_QUOTED_DIFFS = 10;
const HAS_FILE_HEADER = /^(diff --git |--- \S.*\n\+\+\+ \S)/m;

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

function diffsIn(markdown: string): { text: string; lead: string }[] {
  // With `html` on, a diff inside an HTML comment is no code block: the maintainer never saw it.
  const tokens = new MarkdownIt({ html: true }).parse(markdown.replace(/<\/?(details|summary)>/gi, '\n'), {});
  const blocks = tokens.flatMap(({ type, content }, index) => {
    if (!['fence', 'code_block'].includes(type) || !HAS_FILE_HEADER.test(content)) return [];
    const previous = tokens[index - 2];
    return { text: content, lead: previous?.type === 'inline' ? previous.content : '' };
  });
  if (blocks.length > 0 || markdown.includes('<!--')) return blocks;

  // A diff pasted without a fence runs for as long as its lines look like one.
  const text = markdown.replace(/\r\n/g, '\n');
  const bare =
    /^(?:diff --git |--- \S.*\n\+\+\+ \S).*(?:\n(?:[-+ @\\].*|(?:diff|index|new|old|deleted|rename|similarity) .*|(?=\n[-+ @])))*/m.exec(
      text,
    );
  return bare ? [{ text: `${bare[0]}\n`, lead: '' }] : [];
}
