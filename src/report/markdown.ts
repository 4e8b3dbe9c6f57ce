import { redactLookalikes } from '../core/redact.js';
import { cutMiddle, oneLine, printable } from '../core/text.js';

/** GitHub refuses a body of more than 65,536 characters; staying under this in bytes is safe for both. */
export const MAX_BODY_BYTES = 60_000;

const ZERO_WIDTH_SPACE = '\u200b';
/** Captures inline code, or else what GitHub would make a link of, without the punctuation after it. */
const CODE_OR_ADDRESS =
  /(?<!`)`([^`]+)`(?!`)|((?:(?:https?|ftp):\/\/|mailto:|xmpp:|(?<![a-z\d])www\.)(?:[^\s`]*[^\s`.,;:!?)'"”])?)/i;

/** What stands before the number in a reference to an issue: `#3`, `acme/widgets#3`, `GH-3` or its address. */
const BEFORE_NUMBER = String.raw`(?:#|(?<![a-z\d])GH-|/(?:issues|pulls?|discussions)/)(?=\d)`;
const MENTION_OR_REFERENCE = new RegExp(String.raw`@(?=\w)|${BEFORE_NUMBER}`, 'gi');
const CLOSING = new RegExp(String.raw`(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:\s]+\S{0,200}?${BEFORE_NUMBER}`, 'gi');

const clean = (text: string) => redactLookalikes(printable(text));
const longestRunOfBackticks = (text: string) =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** Plain text that notifies nobody and closes no issue: for titles and commit messages. */
export function defuse(text: string): string {
  return clean(text).replace(MENTION_OR_REFERENCE, `$&${ZERO_WIDTH_SPACE}`);
}

/** Code closes no issue in a pull request's body, but does once a squash has made that body a commit's message. */
export function defuseClosings(markdown: string): string {
  return markdown.replace(CLOSING, `$&${ZERO_WIDTH_SPACE}`);
}

export function code(text: string, maxLength = 300): string {
  // With nothing between them, the two backticks would open a longer span.
  const line = oneLine(clean(text), maxLength) || ' ';
  const ticks = '`'.repeat(longestRunOfBackticks(line) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

/** Anyone's words as one paragraph. Their inline code stays code; no other markup, link or mention comes to life. */
export function prose(text: string, maxLength = 1000): string {
  const parts = oneLine(clean(text), maxLength).split(CODE_OR_ADDRESS);
  const rendered = parts.map((part, index) => {
    if (part === undefined) return '';
    return index % 3 === 0
      ? defuse(part).replace(/[\\`*[\]<>&~|$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&')
      : code(part, maxLength);
  });
  // Two code spans that touch would read as one longer delimiter.
  const joined = rendered
    .filter(Boolean)
    .reduce((all, part) => all + (all.endsWith('`') && part.startsWith('`') ? ' ' : '') + part, '');
  return joined.replace(/^[#+=-]/, '\\$&').replace(/^(\d+)([.)])/, '$1\\$2');
}

/** A code block that nothing inside it can close. */
export function fence(text: string, language: string, maxLength: number): string {
  const content = cutMiddle(clean(text), maxLength).replace(/\n$/, '');
  const ticks = '`'.repeat(Math.max(3, longestRunOfBackticks(content) + 1));
  return `${ticks}${language}\n${content}\n${ticks}`;
}

/** @param title our own words: it is not escaped */
export function folded(title: string, body: string): string {
  return `<details>\n<summary>${title}</summary>\n\n${body}\n\n</details>`;
}

type Part = string | false | null | undefined;

export const blocks = (...parts: Part[]) => parts.filter(Boolean).join('\n\n');

export const bullets = (...items: Part[]) => items.flatMap((item) => (item ? `- ${item}` : [])).join('\n');

/** Some names as code: "`a`, `b` and 3 more". */
export function codeList(names: readonly string[], most = 3): string {
  const shown = names
    .slice(0, most)
    .map((name) => code(name, 200))
    .join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Renders with less and less room for logs and diffs, until the text fits into a comment. */
export function fitted(render: (room: number) => string): string {
  let text = render(1);
  for (let room = 1 / 2; Buffer.byteLength(text) > MAX_BODY_BYTES && room > 1 / 1000; room /= 2) text = render(room);
  return text;
}
