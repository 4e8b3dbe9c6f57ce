import { oneLine } from '../../core/text.js';
import type { Pace } from '../../syntax/pace.js';
import { append } from '../layout.js';
import { phrasesOf } from './scan.js';
import { around, type Candidate, type Evidence, type Findings } from './signal.js';

/** A run of words that more files have is an idiom, not a quotation. */
const MAX_HOLDERS = 5;
/** Three words in a row meet by chance. */
const LEAST_PHRASES = 2;

/** Messages and code that the issue quotes. Runs of words find a message even though values were put into it. */
export async function quotations({ query, files }: Evidence, pace: Pace): Promise<Findings> {
  const holders = new Map<number, Candidate[]>();
  for (const file of files.values()) for (const phrase of file.phrases.keys()) append(holders, phrase, file);

  const findings: Findings = new Map();
  for (const line of query.lines) {
    const held = new Map<Candidate, { phrase: number; share: number }[]>();
    for (const phrase of new Set(phrasesOf(line))) {
      const all = holders.get(phrase) ?? [];
      if (all.length <= MAX_HOLDERS) for (const file of all) append(held, file, { phrase, share: 1 / all.length });
    }
    for (const [file, phrases] of held) {
      const amount = phrases.reduce((total, { share }) => total + share, 0);
      const strength = amount / (amount + 2);
      if (phrases.length < LEAST_PHRASES || strength <= (findings.get(file.path)?.strength ?? 0)) continue;
      const why = `has text that the issue quotes: "${oneLine(line, 60)}"`;
      const at = file.phrases.get(phrases[0]?.phrase ?? 0) ?? null;
      findings.set(file.path, { strength, why, within: around(file, at, strength, why) });
    }
    await pace.breathe();
  }
  return findings;
}
