import { cutMiddle } from '../../core/text.js';
import { identifiersIn, termsOf } from './words.js';

export interface IssueText {
  title: string;
  body: string;
}

export interface Term {
  /** As the issue first writes it. */
  word: string;
  isInTitle: boolean;
  count: number;
}

/** An issue, as far as it can point at code. */
export interface Query {
  title: string;
  text: string;
  /** By their stems. The title's come first. */
  terms: ReadonlyMap<string, Term>;
  /** Lines that may stand in the code too, as a message does. */
  lines: string[];
}

const MAX_LENGTH = 40_000;
export const MAX_TERMS = 1024;

/** What a template or a tool wrote: headings, boxes to tick, and lists of versions. */
const BOILERPLATE =
  /^(#{2,6} .{0,80}|\*\*[^*]{0,60}\*\*:?|[-*] \[[ xX]\] .*|[-*]? ?[\w .-]{1,30}(: *| |==)(v?\d+\.\d\S*|None))$/;

export function readQuery({ title, body }: IssueText): Query {
  const visible = cutMiddle(body, MAX_LENGTH).replace(/<!--[\s\S]*?(-->|$)/g, '');
  const lines = [title, ...visible.split(/\r\n?|\n/).filter((line) => !BOILERPLATE.test(line.trim()))];
  const terms = new Map<string, Term>();
  for (const [index, line] of lines.entries()) {
    const words = line.replace(/https?:\/\/\S+/g, '');
    for (const word of [...identifiersIn(words), ...(words.match(/\b[a-z]+(-[a-z]+)+\b/g) ?? [])]) {
      const isCompound = word.includes('-');
      for (const stem of termsOf(word).slice(isCompound ? -1 : 0)) {
        const term = terms.get(stem) ?? { word, isInTitle: index === 0, count: 0 };
        term.count++;
        if (terms.size < MAX_TERMS) terms.set(stem, term);
      }
    }
  }
  return { title, text: lines.join('\n'), terms, lines: [...new Set(lines.map((line) => line.trim()))] };
}
