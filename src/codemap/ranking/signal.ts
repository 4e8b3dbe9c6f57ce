import type { CodeSymbol } from '../../core/code-map.js';
import type { PastCommit } from '../../core/ports/source.js';
import type { Pace } from '../../syntax/pace.js';
import type { MappedFile } from '../map.js';
import type { Mention } from './mentions.js';
import type { Query } from './query.js';
import type { Matches } from './scan.js';

export type Candidate = MappedFile & Matches;

/** All that a ranking is made from. */
export interface Evidence {
  query: Query;
  files: ReadonlyMap<string, Candidate>;
  mentions: readonly Mention[];
  history: readonly PastCommit[];
}

/** What one kind of evidence says of a file, or of a function in it. */
export interface Finding {
  /** From 0 to 1. */
  strength: number;
  why: string;
  within?: { symbol: CodeSymbol; strength: number; why: string }[];
}

/** By path. */
export type Findings = Map<string, Finding>;

export type Signal = (evidence: Evidence, pace: Pace) => Findings | Promise<Findings>;

export const isFunction = ({ kind }: CodeSymbol) => kind === 'function' || kind === 'method' || kind === 'macro';

/** The innermost function that holds a line, as a finding. */
export function around({ symbols }: MappedFile, line: number | null, strength: number, why: string) {
  const symbol = line && symbols.findLast((each) => isFunction(each) && each.line <= line && line <= each.endLine);
  return symbol ? [{ symbol, strength, why }] : [];
}

/** Scales the strengths so that the greatest is 1. With `atLeast`, a best one that is weak stays weak. */
export function scaled(findings: Findings, atLeast = Number.MIN_VALUE): Findings {
  let best = atLeast;
  for (const { strength } of findings.values()) best = Math.max(best, strength);
  for (const finding of findings.values()) finding.strength /= best;
  return findings;
}

/** BM25's measure of how telling it is to be among `some` of `all`. */
export const rarity = (some: number, all: number) => Math.log(1 + (all - some + 0.5) / (some + 0.5));

export const sum = (numbers: Iterable<number>) => [...numbers].reduce((a, b) => a + b, 0);

export const quoted = (words: readonly string[]) =>
  [...new Set(words)]
    .slice(0, 3)
    .map((word) => `"${word}"`)
    .join(', ');
