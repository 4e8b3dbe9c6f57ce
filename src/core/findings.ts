import { readableDiff } from './diff.js';
import type { RunState, TriedCandidate } from './run-state.js';
import type { Hypothesis, Task } from './task.js';
import { cutMiddle } from './text.js';
import type { Confidence, Verdict } from './verdict.js';

const MAX_DIFF_LENGTH = 12_000;

export type ProvedCandidate = TriedCandidate & { verdict: Verdict; confidence: Confidence };

export function provedCandidate({ candidates }: RunState): ProvedCandidate | undefined {
  return candidates.find((c): c is ProvedCandidate => c.verdict?.verdict === 'verified');
}

/** A quoted fix that brought no test and broke none. Nothing speaks for it, but nothing refuted it either. */
export function untestedCandidate({ candidates, understood }: RunState): TriedCandidate | undefined {
  const lacksTest = ({ quoted }: TriedCandidate) =>
    understood?.leads.some((lead) => lead.quoted === quoted && lead.sides === 'source');
  return candidates.find((c) => lacksTest(c) && c.verdict?.reasons.every(({ code }) => code === 'no_failing_test'));
}

/** This run's failed hypotheses, each with its candidate's number. */
export function failedHypotheses(state: RunState): (Hypothesis & { number: number })[] {
  const untested = untestedCandidate(state);
  return state.candidates.flatMap((candidate) => {
    const { number, source, summary, quoted, patch, verdict } = candidate;
    if (verdict?.verdict !== 'rejected' || candidate === untested) return [];
    const diff = cutMiddle(patch.length > 0 ? readableDiff(patch) : (quoted ?? ''), MAX_DIFF_LENGTH);
    const tree = state.started.task.base.tree;
    return [{ number, source, summary, quoted, diff, reasons: verdict.reasons, output: verdict.outputAfter, tree }];
  });
}

/** The failed hypotheses of the whole issue, oldest first. */
export function allHypotheses(state: RunState): Hypothesis[] {
  return [...state.started.task.earlierHypotheses, ...failedHypotheses(state).map(({ number, ...rest }) => rest)];
}

/** What the next run on an issue inherits from the one before. */
export function inheritance(parent: RunState | null): Pick<Task, 'parentRun' | 'earlierHypotheses' | 'earlierFix'> {
  if (!parent) return { parentRun: null, earlierHypotheses: [], earlierFix: null };
  const { run, task } = parent.started;
  const proved = provedCandidate(parent);
  const wasPublished = parent.publication?.kind === 'pull_request';
  const isRefuted = failedHypotheses(parent).some(({ source }) => source === 'earlier_run');
  const inherited = isRefuted ? null : task.earlierFix;
  return {
    parentRun: run,
    earlierHypotheses: allHypotheses(parent),
    earlierFix: proved ? { candidate: proved, tree: task.base.tree, wasPublished } : inherited,
  };
}
