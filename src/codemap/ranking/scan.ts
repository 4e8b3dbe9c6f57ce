import { MAX_TERMS, type Query } from './query.js';
import { termsOf } from './words.js';

/** Where one file has the words. */
export interface Matches {
  wordCount: number;
  /** For each occurrence of a term, its line times `MAX_TERMS`, plus the term's index. */
  hits: Uint32Array;
  /** Each run of three words that the issue has too, and the first line that has it. */
  phrases: ReadonlyMap<number, number>;
}

const NEWLINE = 10;
const DIGIT_NINE = 57;
/** For each byte, itself if it can be part of an identifier, and otherwise 0. */
const WORD_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => (/\w/.test(String.fromCharCode(byte)) ? byte : 0));
/** Keeps a hash among the integers that V8 need not allocate. */
const SMALL = 2 ** 30 - 1;

/** Tables of this size stand in for maps, which would be asked millions of times. */
const SLOTS = 2 ** 17;
const NONE: readonly number[] = [];

const mix = (hash: number, next: number) => Math.imul(hash ^ (hash >>> 15) ^ next, 0x2c1b3c6d);

/**
 * Calls `visit` for each word, with its hash and that of the three words that end with it. Words are hashed where they
 * stand, since making a string of each would take several times as long.
 */
function eachWord(
  bytes: Buffer,
  visit: (hash: number, phrase: number, line: number, start: number, end: number) => void,
) {
  let line = 1;
  let last = 0;
  let lastTwo = 0;
  for (let at = 0; at < bytes.length; at++) {
    const start = at;
    let hash = 1;
    for (; at < bytes.length && WORD_BYTES[bytes[at] ?? 0]; at++) hash = mix(hash, bytes[at] ?? 0);
    if (at > start) {
      visit(hash & SMALL, mix(lastTwo, hash) & SMALL, line, start, at);
      lastTwo = mix(mix(last, 1), hash);
      last = hash;
    }
    if (bytes[at] === NEWLINE) line++;
  }
}

/** The hashes of a line's runs of three words. */
export function phrasesOf(line: string): number[] {
  const phrases: number[] = [];
  eachWord(Buffer.from(line), (_hash, phrase) => phrases.push(phrase));
  return phrases.slice(2);
}

export function scannerFor(query: Query): (bytes: Buffer) => Matches {
  const indexes = new Map([...query.terms.keys()].map((stem, index) => [stem, index]));
  const wanted = new Set(query.lines.flatMap(phrasesOf));
  const slotsWanted = new Uint8Array(SLOTS);
  for (const phrase of wanted) slotsWanted[phrase % SLOTS] = 1;
  // The terms of the word that was last seen in each slot.
  const hashes = new Int32Array(SLOTS).fill(-1);
  const known = new Array<readonly number[]>(SLOTS).fill(NONE);
  const learn = (hash: number, word: string) => {
    const terms = termsOf(word)
      .map((stem) => indexes.get(stem))
      .filter((index) => index !== undefined);
    hashes[hash % SLOTS] = hash;
    known[hash % SLOTS] = terms.length > 0 ? terms : NONE;
  };

  return (bytes) => {
    const hits: number[] = [];
    const phrases = new Map<number, number>();
    let wordCount = 0;
    eachWord(bytes, (hash, phrase, line, start, end) => {
      wordCount++;
      if (slotsWanted[phrase % SLOTS] && wanted.has(phrase) && !phrases.has(phrase)) phrases.set(phrase, line);
      if (end - start < 2 || (bytes[start] ?? 0) <= DIGIT_NINE) return;
      if (hashes[hash % SLOTS] !== hash) learn(hash, bytes.toString('latin1', start, end));
      const terms = known[hash % SLOTS] ?? NONE;
      if (terms !== NONE) for (const term of terms) hits.push(line * MAX_TERMS + term);
    });
    return { wordCount, hits: new Uint32Array(hits), phrases };
  };
}
