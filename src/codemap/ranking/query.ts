import { cutMiddle } from '../../core/text.js';
import { append } from '../layout.js';
import { identifiersIn, termsOf } from './words.js';

export interface IssueText {
  title: string;
  body: string;
}

export interface Term {
  /** As the issue first writes it. */
  word: string;
  /** How much the issue makes of it. */
  emphasis: number;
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
/** A title sums the issue up. Code and output are mostly about setting the scene. */
const EMPHASIS = { title: 4, prose: 1, anywhere: 0.4 };
const CODE = /```[\s\S]*?```|^( {4}|>>>|In \[|Out\[).*/gm;

/** What a template or a tool wrote: headings, boxes to tick, and lists of versions. */
const BOILERPLATE =
  /^(#{2,6} .{0,80}|\*\*[^*]{0,60}\*\*:?|[-*] \[[ xX]\] .*|[-*]? ?[\w .-]{1,30}(: *| |==)(v?\d+\.\d\S*|None))$/;

export function readQuery({ title, body }: IssueText): Query {
  const visible = cutMiddle(body, MAX_LENGTH).replace(/<!--[\s\S]*?(-->|$)/g, '');
  const lines = [title, ...visible.split(/\r\n?|\n/).filter((line) => !BOILERPLATE.test(line.trim()))];
  const text = lines.join('\n');
  return { title, text, terms: termsIn(title, text), lines: [...new Set(lines.map((line) => line.trim()))] };
}

function termsIn(title: string, text: string): Map<string, Term> {
  const parts = [
    { part: title, weight: EMPHASIS.title },
    { part: text.replace(CODE, ' '), weight: EMPHASIS.prose },
    { part: text, weight: EMPHASIS.anywhere },
  ];
  const terms = new Map<string, Term>();
  for (const { part, weight } of parts) {
    for (const [stem, words] of wordsByStem(part)) {
      const term = terms.get(stem) ?? { word: words[0] ?? stem, emphasis: 0 };
      term.emphasis += weight * (1 + Math.log(words.length));
      if (terms.size < MAX_TERMS) terms.set(stem, term);
    }
  }
  return terms;
}

function wordsByStem(text: string): Map<string, string[]> {
  const words = new Map<string, string[]>();
  const plain = text.replace(/https?:\/\/\S+/g, '');
  for (const word of identifiersIn(plain)) for (const stem of termsOf(word)) append(words, stem, word);
  for (const [word] of plain.matchAll(/\b[a-z]+(-[a-z]+)+\b/g)) append(words, termsOf(word).at(-1) ?? word, word);
  return words;
}
