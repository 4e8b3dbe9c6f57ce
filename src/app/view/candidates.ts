import { BUG_CLASS_NAMES } from '../../core/bug-class.js';
import { diffStat, readableDiff } from '../../core/diff.js';
import type { Patch } from '../../core/patch.js';
import type { TriedCandidate } from '../../core/run-state.js';
import { cutMiddle } from '../../core/text.js';
import { type Confidence, isSuspicion, type Verdict } from '../../core/verdict.js';
import type { CandidateView, Change, Proof } from '../contract/run-view.js';

const MAX_DIFF_LENGTH = 200_000;
const MAX_TESTS = 200;

/** A page that follows a run asks for the same diffs again and again. */
const changes = new WeakMap<Patch, Change>();

export function changeOf(patch: Patch): Change {
  const change = changes.get(patch) ?? {
    diff: cutMiddle(readableDiff(patch), MAX_DIFF_LENGTH),
    files: diffStat(patch),
  };
  changes.set(patch, change);
  return change;
}

export function candidateView(candidate: TriedCandidate, isChosen: boolean): CandidateView {
  const { number, source, summary, patch, quoted, bugClass, citations = [], verdict, confidence } = candidate;
  return {
    number,
    source,
    summary,
    // A quoted diff that does not apply has no patch.
    change: patch.length > 0 ? changeOf(patch) : { diff: cutMiddle(quoted ?? '', MAX_DIFF_LENGTH), files: [] },
    isChosen,
    bugClass: bugClass ? BUG_CLASS_NAMES[bugClass] : null,
    citations: citations.map(({ source: url, quote }) => ({ url, quote })),
    proof: verdict && proofOf(verdict, confidence),
  };
}

function proofOf(verdict: Verdict, confidence: Confidence | null): Proof {
  const { tests, warnings, reasons, outputBefore, outputAfter, audit, secondOpinion, mutants, cases = [] } = verdict;
  const isSame = ({ baseline, before, after }: Proof['tests'][number]) =>
    Number(baseline === before && before === after);
  return {
    verdict: verdict.verdict,
    reasons,
    warnings: warnings.map((warning) => ({ ...warning, isSuspicion: isSuspicion(warning) })),
    tests: tests.toSorted((a, b) => isSame(a) - isSame(b)).slice(0, MAX_TESTS),
    testCount: tests.length,
    cases: cases
      .toSorted((a, b) => Number(a.passed) - Number(b.passed))
      .slice(0, MAX_TESTS)
      .map(({ name, kind, passed, failure = null }) => ({ name, kind, passed, failure })),
    outputBefore,
    outputAfter,
    audit,
    secondOpinion,
    mutants,
    confidence,
  };
}
