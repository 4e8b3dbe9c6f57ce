import type { Citation, Source } from '../core/research.js';
import { listSome, oneLine } from '../core/text.js';

/** Less than this stands in almost any page, and so shows nothing. */
export const MIN_LETTERS = 20;
/** More than this is the page itself, and not the place in it. */
const MAX_LENGTH = 2000;
const MAX_CITATIONS = 20;

const evenlySpaced = (text: string) => text.replace(/\s+/g, ' ').trim();

/** What is wrong with a proposal's citations, in sentences that tell the model how to mend it. Empty if they hold. */
export function checkCitations(citations: readonly Citation[], sources: readonly Source[]): string[] {
  if (citations.length === 0) return ['The proposal quotes no source. Quote the passage that the change rests on.'];
  if (citations.length > MAX_CITATIONS)
    return [`The proposal has ${citations.length} quotations. Keep the ${MAX_CITATIONS} or fewer that it rests on.`];
  const texts = new Map(sources.map(({ address, text }) => [address, evenlySpaced(text)]));
  return citations.flatMap((citation) => problemWith(citation, texts) ?? []);
}

function problemWith({ source, quote }: Citation, texts: ReadonlyMap<string, string>): string | null {
  const words = evenlySpaced(quote);
  const named = `The quotation "${oneLine(words, 120)}"`;
  const text = texts.get(source);
  if (text === undefined)
    return `${named} names ${oneLine(source, 200)}, which is not among the sources: ${listSome([...texts.keys()], 10)}.`;
  if (!text.includes(words)) {
    const other = [...texts].find(([, otherText]) => otherText.includes(words))?.[0];
    return `${named} does not stand in ${source}${other ? `, but in ${other}` : '. Copy it letter for letter'}.`;
  }
  if (words.replace(/[^\p{L}\p{N}]/gu, '').length < MIN_LETTERS)
    return `${named} is too short to show anything. Quote at least ${MIN_LETTERS} letters or digits.`;
  return words.length > MAX_LENGTH ? `${named} is too long. Quote at most ${MAX_LENGTH} characters.` : null;
}
