import type { CodeSymbol } from '../../core/code-map.js';
import type { Pace } from '../../syntax/pace.js';
import { MAX_TERMS } from './query.js';
import { type Candidate, type Evidence, type Findings, isFunction, quoted, rarity, sum } from './signal.js';

/** BM25's `k1`: how long a word's repeats go on counting. Code repeats its subject far more than prose does. */
const SATURATION = { file: 3, function: 1.2 };
/** BM25's `b`: how much length is held against a match. */
const LENGTH_EFFECT = { file: 0.85, function: 0.5 };
const USUAL_FUNCTION_LINES = 30;
const FUNCTIONS_KEPT = 10;
/** Functions are looked at only in so many of the files with the best text. */
const FILES_LOOKED_INTO = 200;

const dampingOf = (unit: 'file' | 'function', relativeLength: number) =>
  SATURATION[unit] * (1 - LENGTH_EFFECT[unit] + LENGTH_EFFECT[unit] * relativeLength);

/** Scores stretches of hits by BM25, and names the words that counted most. */
async function scorerFor({ query, files }: Evidence, pace: Pace) {
  const terms = [...query.terms.values()];
  const counts = new Uint32Array(terms.length);
  const tally = (hits: Uint32Array, take: (term: number, count: number) => void) => {
    for (const hit of hits) counts[hit % MAX_TERMS] = (counts[hit % MAX_TERMS] ?? 0) + 1;
    for (const hit of hits) {
      const count = counts[hit % MAX_TERMS];
      if (count) take(hit % MAX_TERMS, count);
      counts[hit % MAX_TERMS] = 0;
    }
  };
  const holders = terms.map(() => 0);
  for (const { hits } of files.values()) {
    tally(hits, (term) => {
      holders[term] = (holders[term] ?? 0) + 1;
    });
    await pace.breathe();
  }
  const weights = terms.map((term, index) => term.emphasis * rarity(holders[index] ?? 0, files.size));

  return (hits: Uint32Array, damping: number) => {
    const gains: { word: string; gain: number }[] = [];
    tally(hits, (term, count) => {
      const gain = ((weights[term] ?? 0) * count) / (count + damping);
      gains.push({ word: terms[term]?.word ?? '', gain });
    });
    return {
      strength: gains.reduce((total, { gain }) => total + gain, 0),
      words: () => quoted(gains.sort((a, b) => b.gain - a.gain).map(({ word }) => word)),
    };
  };
}

type Scorer = Awaited<ReturnType<typeof scorerFor>>;

/** How much of the vocabulary a file has, and how much of it comes together in one function. */
export async function textRelevance(evidence: Evidence, pace: Pace): Promise<Findings> {
  const score = await scorerFor(evidence, pace);
  const files = [...evidence.files.values()];
  const usualLength = sum(files.map(({ wordCount }) => wordCount)) / files.length;
  const wholes: { file: Candidate; strength: number; words(): string }[] = [];
  for (const file of files.filter(({ hits }) => hits.length > 0)) {
    wholes.push({ file, ...score(file.hits, dampingOf('file', file.wordCount / usualLength)) });
    await pace.breathe();
  }
  wholes.sort((a, b) => b.strength - a.strength);

  const parts: ReturnType<typeof bestStretches>[] = [];
  for (const { file } of wholes.slice(0, FILES_LOOKED_INTO)) {
    parts.push(bestStretches(file, score));
    await pace.breathe();
  }
  const bestWhole = wholes[0]?.strength ?? 1;
  const bestPart = Math.max(...parts.map(([first]) => first?.strength ?? 0), Number.MIN_VALUE);
  return new Map(
    wholes.map(({ file, strength, words }, index) => {
      const stretches = parts[index] ?? [];
      const part = stretches[0]?.strength ?? 0;
      const within = stretches.flatMap(({ symbol, ...each }) =>
        symbol ? { symbol, strength: each.strength / part, why: `has the words ${each.words()}` } : [],
      );
      const blend = (2 * (strength / bestWhole) + part / bestPart) / 3;
      return [file.path, { strength: blend, why: `has the words ${words()}`, within }];
    }),
  );
}

function bestStretches(file: Candidate, score: Scorer) {
  return stretchesOf(file)
    .map(({ symbol, hits, lines }) => ({ symbol, ...score(hits, dampingOf('function', lines / USUAL_FUNCTION_LINES)) }))
    .sort((a, b) => b.strength - a.strength)
    .slice(0, FUNCTIONS_KEPT);
}

interface Stretch {
  symbol?: CodeSymbol;
  hits: Uint32Array;
  lines: number;
}

/** Each function with the comment above it, and what lies outside all functions, in pieces of a function's size. */
function stretchesOf({ symbols, hits }: Candidate): Stretch[] {
  const stretches: Stretch[] = [];
  const add = (line: number, endLine: number, symbol?: CodeSymbol) => {
    const inside = hits.subarray(firstFrom(hits, line), firstFrom(hits, endLine + 1));
    if (inside.length > 0) stretches.push({ symbol, hits: inside, lines: endLine - line + 1 });
  };
  let next = 1;
  const addRest = (endLine: number) => {
    for (; endLine - next >= USUAL_FUNCTION_LINES; next += USUAL_FUNCTION_LINES)
      add(next, next + USUAL_FUNCTION_LINES - 1);
  };
  for (const symbol of symbols.filter(isFunction)) {
    addRest(symbol.line);
    add(Math.min(next, symbol.line), symbol.endLine, symbol);
    next = Math.max(next, symbol.endLine + 1);
  }
  addRest((hits.at(-1) ?? 0) / MAX_TERMS + USUAL_FUNCTION_LINES);
  return stretches;
}

/** The index of the first hit on this line or a later one. */
function firstFrom(hits: Uint32Array, line: number): number {
  let [low, high] = [0, hits.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((hits[middle] ?? 0) < line * MAX_TERMS) low = middle + 1;
    else high = middle;
  }
  return low;
}
