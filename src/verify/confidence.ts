import { diffStat } from '../core/diff.js';
import type { Patch } from '../core/patch.js';
import type { Candidate } from '../core/task.js';
import { count } from '../core/text.js';
import type { Confidence, Verdict, Warning } from '../core/verdict.js';
import { splitSides } from './sides.js';

type Factor = [weight: number, reason: string];

const PENALTIES: Record<Warning['code'], Factor | null> = {
  special_cased_input: [-0.4, "the fix may special-case its test's input"],
  test_aware_source: [-0.4, 'the source may behave differently under test'],
  text_only_test: [-0.4, 'the test only reads source text'],
  audit_disagrees: [-0.25, 'an independent test disagrees'],
  changed_expectation: [-0.15, 'an existing test now expects something else'],
  exit_code_only: [-0.1, 'only the exit status was compared'],
  partial_suite: [-0.1, 'only related tests were run'],
  no_existing_tests: [-0.1, 'no earlier test guards against regressions'],
  untested_hunk: [-0.05, 'part of the change is needed by no test'],
  flaky_elsewhere: [-0.05, 'other tests are flaky'],
  // Weighed by their share, below.
  surviving_mutant: null,
};

/** Ranks a verified patch by its evidence alone. The weights are a judgement, so the score is no probability. */
export function rateConfidence(patch: Patch, verdict: Verdict, search?: Candidate['search']): Confidence {
  const penalties = [...new Set(verdict.warnings.map(({ code }) => code))].map((code) => PENALTIES[code]);
  const factors = [
    [0.6, 'the failure was seen before the fix and not after it'] as Factor,
    ...suiteFactors(verdict),
    ...challengeFactors(verdict),
    ...(search ? searchFactors(search, verdict) : []),
    sizeFactor(splitSides(patch).source),
    ...penalties,
  ].filter((factor) => factor !== null);
  const sum = factors.reduce((total, [weight]) => total + weight, 0);
  const score = Math.round(Math.min(0.95, Math.max(0.05, sum)) * 100) / 100;
  return { score, reasons: factors.map(([, reason]) => reason) };
}

function suiteFactors({ suite, failToPass }: Verdict): (Factor | null)[] {
  if (!suite) return [];
  const others = suite.passed - failToPass.length;
  const failing = suite.alreadyFailing.length;
  return [
    others > 0 ? [others >= 20 ? 0.1 : 0.05, count(others, 'other test passes', 'other tests pass')] : null,
    failing > 0 ? [-0.05, `${count(failing, 'test fails', 'tests fail')} with or without it`] : null,
  ];
}

function challengeFactors({ mutants, audit, secondOpinion }: Verdict): (Factor | null)[] {
  const caught = mutants ? mutants.tried - mutants.survived : 0;
  return [
    mutants && [0.2 * (caught / mutants.tried) - 0.1, `the tests catch ${caught} of ${count(mutants.tried, 'mutant')}`],
    audit && [0.1, count(audit.of, 'hidden test passes', 'hidden tests pass')],
    secondOpinion && secondOpinion.passed === secondOpinion.of
      ? [0.05, count(secondOpinion.of, 'independent test agrees', 'independent tests agree')]
      : null,
  ];
}

/** Among many blind edits, one may fit a few examples by chance. */
function searchFactors(
  { tried, isCutShort, rivals }: NonNullable<Candidate['search']>,
  { failToPass }: Verdict,
): (Factor | null)[] {
  return [
    rivals.length > 0
      ? [-0.2, `${count(rivals.length, 'different edit passes', 'different edits pass')} the same tests`]
      : [0, `it is the only one that passes, of ${count(tried, 'edit')} tried`],
    isCutShort ? [-0.05, 'the search ran out of time, so other edits may pass too'] : null,
    failToPass.length === 1 ? [-0.15, 'one failing example is all the evidence for it'] : null,
  ];
}

function sizeFactor(source: Patch): Factor {
  const lines = diffStat(source).reduce((sum, { added, removed }) => sum + Math.max(added, removed), 0);
  const size = `${count(lines, 'line')} in ${count(source.length, 'source file')}`;
  if (lines <= 20 && source.length <= 2) return [0.1, `the change is small (${size})`];
  return lines <= 100 ? [0, `it changes ${size}`] : [-0.1, `the change is large (${size})`];
}
