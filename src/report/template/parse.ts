import MarkdownIt from 'markdown-it';
import type Token from 'markdown-it/lib/token.mjs';
import { visibleText } from '../../core/visible-text.js';
import { defuseClosings, prose } from '../markdown.js';

const MAX_LABEL_LENGTH = 100;
const CHECKBOX = /^\[[ xX]?\]\s+/;
/** Some templates have no headings, but lines in bold, or short lines that ask for something. */
const BOLD_LABEL = /^(\*\*|__)(.+?)\1(?::|\s*$|(?<=[?:]..)|\s*[*_]?\()/;
const PLAIN_LABEL = /[:?]$/;
/** Even a link with other words in its place leaves a note on the issue that it leads to. */
const SAFE_ADDRESS = /^(?!.*\/(?:issues|pulls?|discussions)\/.)(?:https?:\/\/|[^:]+$)/i;

const parser = new MarkdownIt({ html: true });

interface Line {
  /** For judging what it asks. */
  words: string;
  /** Safe to post. */
  markdown: string;
}

export interface ChecklistItem extends Line {
  depth: number;
}

export interface Section extends Line {
  /** A `question` is a plain line, worth keeping only with something below it. The first section has no title. */
  kind: 'heading' | 'question' | 'start';
  checklist: ChecklistItem[];
}

/** The headings and checklists of a template. The rest is instructions, examples, or statements that are not ours to make. */
export function parseTemplate(template: string): Section[] {
  const source = visibleText(template.replace(/^---\n(?:\w+:.*\n)+---\n/, ''));
  const tokens = parser.parse(source, {});
  const sections: Section[] = [{ kind: 'start', words: '', markdown: '', checklist: [] }];
  let depth = -1;
  for (const [index, { type, content, nesting }] of tokens.entries()) {
    if (type.startsWith('list_item')) depth += nesting;
    if (type !== 'inline') continue;
    const parent = tokens[index - 1];
    if (parent?.type === 'heading_open') {
      const { words, markdown } = lineOf(content);
      const marks = '#'.repeat(Number(parent.tag.slice(1)));
      if (words) sections.push({ kind: 'heading', words, markdown: `${marks} ${markdown}`, checklist: [] });
    } else if (CHECKBOX.test(content)) {
      const items = content.split(/\n(?=\[[ xX]?\]\s)/).map((item) => lineOf(item.replace(CHECKBOX, '')));
      sections.at(-1)?.checklist.push(...items.map((item) => ({ ...item, depth: Math.max(0, depth) })));
    } else if (parent?.type === 'paragraph_open') {
      sections.push(...labelsIn(content, parent.level === 0));
    }
  }
  return sections;
}

function labelsIn(paragraph: string, isAtTop: boolean): Section[] {
  return paragraph.split('\n').flatMap((source, _, lines): Section[] => {
    const bold = BOLD_LABEL.exec(source)?.[2];
    const { words, markdown } = lineOf(bold ?? source);
    if (!words || words.length > MAX_LABEL_LENGTH) return [];
    if (bold) return [{ kind: 'heading', words, markdown: `**${markdown}**`, checklist: [] }];
    const isQuestion = isAtTop && lines.length === 1 && PLAIN_LABEL.test(words);
    return isQuestion ? [{ kind: 'question', words, markdown, checklist: [] }] : [];
  });
}

/** Of its markup, a line keeps inline code, and links that notify nobody. */
function lineOf(source: string): Line {
  const runs = [{ text: '', address: '' }];
  for (const token of parser.parseInline(source, {})[0]?.children ?? []) {
    const [address, last] = [token.attrGet('href') ?? '', runs.at(-1)];
    const isLinkEnd = token.type === 'link_close' && last?.address;
    if (SAFE_ADDRESS.test(address) || isLinkEnd) runs.push({ text: '', address });
    else if (last) last.text += textOf(token);
  }
  const rendered = runs.map(({ text, address }) => {
    const spaced = `${/^\s/.test(text) ? ' ' : ''}${prose(text)}${/\S\s+$/.test(text) ? ' ' : ''}`;
    return address ? `[${spaced}](<${address}>)` : spaced.replace(/!$/, '\\!');
  });
  const words = runs.map(({ text }) => text).join('');
  return { words: words.trim(), markdown: defuseClosings(rendered.join('').trim()) };
}

function textOf({ type, content }: Token): string {
  if (type === 'code_inline') return `\`${content}\``;
  if (type.endsWith('break')) return ' ';
  return type === 'text' ? content : '';
}
