import MarkdownIt from 'markdown-it';
import { visibleText } from '../../../core/visible-text.js';

/** What a heading, or the words that lead up to a block, say of it. What is `fine` works today. */
export type Role = 'expected' | 'actual' | 'fine' | null;

export type Block =
  | { kind: 'prose'; text: string; role: Role }
  | { kind: 'code'; text: string; role: Role; language: string }
  | { kind: 'table'; rows: string[][] };

const MAX_TEXT_LENGTH = 30_000;
const LABEL = /^(?:\*\*|__)([^*_\n]{3,60})(?:\*\*|__):?[ \t]*(?:\n|$)/;
const PLAIN_LABEL = /^((?:expected|actual|current|observed)(?: \w+)?):?[ \t]*(?:\n|$)/i;
const STARTS_AS_CODE = /^(>>> |In \[\d+\]: |from [\w.]+ import |import [\w{*]|(const|let|var) .+=|assert\b|expect\()/;
const CODE_IN_SPAN = /^(assert\b.*\(|expect\(|from [\w.]+ import |import \S|((const|let|var) )?\w+ = \S)/;

export function blocksOf(markdown: string): Block[] {
  const tokens = new MarkdownIt().parse(tidy(markdown), {});
  const blocks: Block[] = [];
  let section: Role = null;
  let lead: Role = null;
  let rows: string[][] | undefined;
  for (const [index, { type, content, info }] of tokens.entries()) {
    if (type === 'table_open') {
      rows = [];
      blocks.push({ kind: 'table', rows });
    } else if (type === 'table_close') rows = undefined;
    else if (type === 'tr_open') rows?.push([]);
    else if (type === 'fence' || type === 'code_block') {
      blocks.push({ kind: 'code', text: content, role: lead ?? section, language: info.trim().toLowerCase() });
      lead = null;
      // What follows the wanted output is as often the story of what happens instead.
      if (section === 'expected') section = null;
    } else if (type === 'inline' && rows) rows.at(-1)?.push(content);
    else if (type === 'inline') {
      const isHeading = tokens[index - 1]?.type === 'heading_open';
      const [label = '', name] = isHeading
        ? [content, content]
        : (LABEL.exec(content) ?? PLAIN_LABEL.exec(content) ?? []);
      if (name) section = roleOfHeading(name);
      const text = content.slice(label.length);
      blocks.push(...paragraph(text, section));
      lead = roleOfLead(text);
    }
  }
  return blocks;
}

function tidy(markdown: string): string {
  const text = visibleText(markdown.slice(0, MAX_TEXT_LENGTH).replace(/\r\n?/g, '\n'))
    .replace(/\u00a0/g, ' ')
    .replace(/^<\/?(details|summary)\b.*/gim, '');
  // Markdown would take an unfenced `>>>` for three quotations.
  return text.replace(/^ *(```|~~~)[\s\S]*?^ *\1|^>>> .*(?:\n(?!```).+)*/gm, (found, fence) =>
    fence ? found : `\`\`\`\n${found}\n\`\`\``,
  );
}

function paragraph(text: string, role: Role): Block[] {
  const code = (source: string): Block => ({ kind: 'code', text: source, role, language: '' });
  if (STARTS_AS_CODE.test(text)) return [code(text)];
  const spans = [...text.matchAll(/`([^`\n]+)`/g)].map(([, span = '']) => span);
  const statements = spans.filter((span) => CODE_IN_SPAN.test(span));
  const prose: Block[] = text ? [{ kind: 'prose', text, role }] : [];
  return statements.length > 0 ? [code(statements.join('\n')), ...prose] : prose;
}

function roleOfHeading(heading: string): Role {
  const isWish = /\b(expect(ed|ations?)?|desired|should)\b/i.test(heading);
  const isFact = /\b(actual|current|observed|happened|instead)\b/i.test(heading);
  if (isWish === isFact) return null;
  return isWish ? 'expected' : 'actual';
}

/** Only the last clause counts: "I expected more, but I get:" leads to what happens. */
function roleOfLead(text: string): Role {
  const clause = text.split(/[.!?]\s+|\n|\b(?:but|however|whereas|while)\b/i).at(-1) ?? '';
  if (/\b(not|never|no longer|wrong\w*|incorrect\w*|unexpected\w*)\b|n['’]t\b/i.test(clause)) return 'actual';
  if (/\b(works|fine|correctly|as (\w+ ){0,2}expect(ed)?)\b/i.test(clause)) return 'fine';
  const isWish = /\b(expect(ed)?|should|desired)\b/i.test(clause);
  if (isWish)
    return /\b(reproduce|fail|show|see the|instead of|than)\b/i.test(clause) || /\.$/.test(clause) ? null : 'expected';
  return /\b(actual(ly)?|currently|got|get|instead|gives|prints|outputs?)\b/i.test(clause) ? 'actual' : null;
}
