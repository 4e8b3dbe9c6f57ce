import { posix } from 'node:path';
import type { Pace } from '../../syntax/pace.js';
import { isTestSide } from '../../toolchains/test-side.js';
import { append } from '../layout.js';
import type { Query } from './query.js';
import { type Evidence, type Findings, quoted, rarity, scaled, sum } from './signal.js';
import { identifiersIn, termsOf } from './words.js';

/** A file that has a term, and how much of the term's worth it gets. */
interface Holder {
  path: string;
  share: number;
}

/** These files go by the name of their folder. */
const FOLDER_ENTRY = /^(index|mod|lib|main|__init__)$/;

/** The words in a file's name and, for less, in its folders. */
export async function pathWords({ query, files }: Evidence, pace: Pace): Promise<Findings> {
  const stemsOf = (text: string) => identifiersIn(text).flatMap(termsOf);
  const holders = new Map<string, Holder[]>();
  for (const path of files.keys()) {
    const { dir, name } = posix.parse(path);
    const own = new Set(stemsOf(FOLDER_ENTRY.test(name) ? posix.basename(dir) : name.replaceAll('-', '_')));
    for (const stem of new Set([...own, ...stemsOf(dir)])) {
      if (query.terms.has(stem)) append(holders, stem, { path, share: own.has(stem) ? own.size ** -0.5 : 0.5 });
    }
    await pace.breathe();
  }
  return scaled(findingsFrom(holders, query, files.size, 'its path is like'), 4 * rarity(1, files.size));
}

/** BM25 over the names that a file defines. They say what it is about, where its text also says what it uses. */
export async function symbolWords({ query, files }: Evidence, pace: Pace): Promise<Findings> {
  const sources = [...files.values()].filter(({ path }) => !isTestSide(path));
  const usualCount = sum(sources.map(({ symbols }) => symbols.length)) / sources.length;
  const known = new Map<string, string[]>();
  const holders = new Map<string, Holder[]>();
  for (const { path, symbols } of sources) {
    const counts = new Map<string, number>();
    for (const { name } of symbols) {
      const stems = known.get(name) ?? termsOf(name).filter((stem) => query.terms.has(stem));
      known.set(name, stems);
      for (const stem of stems) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    }
    const damping = 0.5 + (0.7 * symbols.length) / usualCount;
    for (const [stem, count] of counts) append(holders, stem, { path, share: count / (count + damping) });
    await pace.breathe();
  }
  return scaled(findingsFrom(holders, query, sources.length, 'has names with'));
}

function findingsFrom(holders: ReadonlyMap<string, Holder[]>, query: Query, fileCount: number, verb: string): Findings {
  const gains = new Map<string, { word: string; gain: number }[]>();
  for (const [stem, { word, emphasis }] of query.terms) {
    const all = holders.get(stem) ?? [];
    const worth = emphasis * rarity(all.length, fileCount);
    for (const { path, share } of all) append(gains, path, { word, gain: worth * share });
  }
  const findings: Findings = new Map();
  for (const [path, found] of gains) {
    const words = found.sort((a, b) => b.gain - a.gain).map(({ word }) => word);
    findings.set(path, { strength: sum(found.map(({ gain }) => gain)), why: `${verb} ${quoted(words)}` });
  }
  return findings;
}
