import type { CodeSymbol } from '../../core/code-map.js';
import type { Pace } from '../../syntax/pace.js';
import { MAX_TERMS } from './query.js';
import {
  type Candidate,
  type Evidence,
  emphasisOf,
  type Findings,
  isFunction,
  P,
  quoted,
  rarity,
  scaled,
  sum,
} from './signal.js';

const FUNCTIONS_KEPT = 10;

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
  const weights = terms.map((term, index) => emphasisOf(term) * rarity(holders[index] ?? 0, files.size));

  return (hits: Uint32Array, lengthFactor: number) => {
    const gains: { word: string; gain: number }[] = [];
    tally(hits, (term, count) => {
      const gain = ((weights[term] ?? 0) * count) / (count + P.k1 * lengthFactor);
      gains.push({ word: terms[term]?.word ?? '', gain });
    });
    return {
      strength: gains.reduce((total, { gain }) => total + gain, 0),
      words: () => quoted(gains.sort((a, b) => b.gain - a.gain).map(({ word }) => word)),
    };
  };
}

/** How much of the vocabulary a file has. */
export async function fileText(evidence: Evidence, pace: Pace): Promise<Findings> {
  const score = await scorerFor(evidence, pace);
  const files = [...evidence.files.values()];
  const usualLength = sum(files.map(({ wordCount }) => wordCount)) / files.length;
  const findings: Findings = new Map();
  for (const { path, hits, wordCount } of files.filter((file) => file.hits.length > 0)) {
    const { strength, words } = score(hits, 1 - P.b + (P.b * wordCount) / usualLength);
    findings.set(path, { strength, why: `has the words ${words()}` });
    await pace.breathe();
  }
  return scaled(findings);
}

/** How much of it comes together in one function. */
export async function functionText(evidence: Evidence, pace: Pace): Promise<Findings> {
  const score = await scorerFor(evidence, pace);
  const findings: Findings = new Map();
  for (const file of evidence.files.values()) {
    const best = stretchesOf(file)
      .map(({ symbol, hits, lines }) => ({ symbol, ...score(hits, 1 - P.fb + (P.fb * lines) / P.fl) }))
      .sort((a, b) => b.strength - a.strength)
      .slice(0, FUNCTIONS_KEPT);
    const [first] = best;
    if (first) {
      const within = best.flatMap(({ symbol, strength, words }) =>
        symbol ? { symbol, strength: strength / first.strength, why: `has the words ${words()}` } : [],
      );
      const why = first.symbol ? `${first.symbol.name} reads like the issue` : '';
      findings.set(file.path, { strength: first.strength, why, within });
    }
    await pace.breathe();
  }
  return scaled(findings);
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
    for (; endLine - next >= P.fl; next += P.fl) add(next, next + P.fl - 1);
  };
  for (const symbol of symbols.filter(isFunction)) {
    addRest(symbol.line);
    add(Math.min(next, symbol.line), symbol.endLine, symbol);
    next = Math.max(next, symbol.endLine + 1);
  }
  addRest((hits.at(-1) ?? 0) / MAX_TERMS + P.fl);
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
