import { diffStat } from '../core/diff.js';
import type { Patch } from '../core/patch.js';
import { count } from '../core/text.js';
import type { Confidence, Verdict, Warning } from '../core/verdict.js';
import { splitSides } from './sides.js';

type Factor = [weight: number, reason: string];

const PENALTIES: Record<Warning['code'], Factor> = {
  changed_expectation: [-0.15, 'an existing test now expects something else'],
  exit_code_only: [-0.1, 'only the exit status was compared'],
  no_existing_tests: [-0.1, 'no earlier test guards against regressions'],
  flaky_elsewhere: [-0.05, 'other tests are flaky'],
};

/** Ranks a verified patch by its evidence alone. The weights are a judgement, so the score is no probability. */
export function rateConfidence(patch: Patch, verdict: Verdict): Confidence {
  const factors: Factor[] = [
    [0.65, 'the failure was seen before the fix and not after it'],
    ...suiteFactors(verdict),
    sizeFactor(splitSides(patch).source),
    ...[...new Set(verdict.warnings.map(({ code }) => code))].map((code) => PENALTIES[code]),
  ];
  const sum = factors.reduce((total, [weight]) => total + weight, 0);
  return { score: Math.round(Math.max(0.05, sum) * 100) / 100, reasons: factors.map(([, reason]) => reason) };
}

function suiteFactors({ suite, failToPass }: Verdict): Factor[] {
  if (!suite) return [];
  const others = suite.passed - failToPass.length;
  const factors: Factor[] = [];
  if (others > 0)
    factors.push([others >= 20 ? 0.15 : 0.05, `${count(others, 'other test passes', 'other tests pass')}`]);
  if (suite.alreadyFailing.length > 0) {
    factors.push([-0.05, `${count(suite.alreadyFailing.length, 'test fails', 'tests fail')} with or without it`]);
  }
  return factors;
}

function sizeFactor(source: Patch): Factor {
  const lines = diffStat(source).reduce((sum, { added, removed }) => sum + Math.max(added, removed), 0);
  const size = `${count(lines, 'line')} in ${count(source.length, 'source file')}`;
  if (lines <= 20 && source.length <= 2) return [0.1, `the change is small (${size})`];
  return lines <= 100 ? [0, `it changes ${size}`] : [-0.1, `the change is large (${size})`];
}
