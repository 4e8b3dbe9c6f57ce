import type { Patch } from '../core/patch.js';
import { oneLine } from '../core/text.js';
import type { Verdict } from '../core/verdict.js';
import { type Mutant, mutantsOf } from '../syntax/mutants.js';
import type { Subject } from './before-and-after.js';
import type { Hunk } from './inspect/hunks.js';
import type { Suite } from './suite.js';
import { withTrials } from './trials.js';
import type { Addition } from './verdicts.js';

const MAX_MUTANTS = 12;

type PlacedMutant = Mutant & { path: string };

/** Does the test bite? Each mutant is the fix made slightly wrong, so a test should fail on it. */
export async function runMutants(
  suite: Suite,
  subject: Subject,
  verdict: Verdict,
  hunks: readonly Hunk[],
): Promise<Addition> {
  const { mutationBudgetMs } = suite.bench.limits;
  const { source } = subject.sides;
  const mutants = mutationBudgetMs > 0 ? await chooseMutants(source, hunks) : [];
  if (mutants.length === 0) return {};

  const survivors: PlacedMutant[] = [];
  const deadline = Date.now() + mutationBudgetMs;
  let tried = 0;
  await withTrials(suite, subject, verdict, async (isNoticed) => {
    for (const mutant of mutants) {
      const { path, bytes } = mutant;
      const mutated = source.map((c) => (c.path === path && c.after ? { ...c, after: { ...c.after, bytes } } : c));
      if (!(await isNoticed(mutated, 'mutant'))) survivors.push(mutant);
      tried++;
      if (Date.now() >= deadline) break;
    }
  });
  return {
    mutants: { made: mutants.length, tried, survived: survivors.length },
    warnings: survivors.map((mutant) => ({ code: 'surviving_mutant', message: describe(mutant) })),
  };
}

/** The most telling mutant of every changed line, then the second of each, and so on. */
async function chooseMutants(source: Patch, hunks: readonly Hunk[]): Promise<PlacedMutant[]> {
  const ranked: { mutant: PlacedMutant; rank: number }[] = [];
  for (const { path, before, after } of source) {
    const lines = new Set(
      hunks.filter((hunk) => hunk.path === path && hunk.kind === 'code').flatMap((hunk) => hunk.addedLines),
    );
    const seen = new Map<number, number>();
    for (const mutant of after && lines.size > 0 ? await mutantsOf(path, after.bytes, lines) : []) {
      // One that undoes the fix is known to fail.
      if (before?.bytes.equals(mutant.bytes)) continue;
      const rank = seen.get(mutant.line) ?? 0;
      seen.set(mutant.line, rank + 1);
      ranked.push({ mutant: { ...mutant, path }, rank });
    }
  }
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_MUTANTS)
    .map(({ mutant }) => mutant);
}

function describe({ path, line, from, to }: PlacedMutant): string {
  const quote = (text: string) => `\`${oneLine(text.replaceAll('`', "'"), 80)}\``;
  const edit = to.trim() === '' ? `${quote(from)} is removed` : `${quote(from)} becomes ${quote(to)}`;
  return `No test notices when ${edit} at \`${path}:${line}\`.`;
}
