import { readableDiff } from './diff.js';
import type { Patch } from './patch.js';
import type { RunState, TriedCandidate } from './run-state.js';
import { type Candidate, type Hypothesis, reportOf, type Task } from './task.js';
import { cutMiddle } from './text.js';
import { remainderAfter } from './tree-with.js';
import { type Confidence, isSuspicion, type Verdict } from './verdict.js';

const MAX_DIFF_LENGTH = 12_000;

export type ProvedCandidate = TriedCandidate & { verdict: Verdict; confidence: Confidence };

export const suspicionsOf = ({ verdict }: TriedCandidate) => verdict?.warnings.filter(isSuspicion) ?? [];

/** The fix that the run stands behind: the latest of the verified candidates with the fewest suspicions. */
export function provedCandidate({ candidates }: RunState): ProvedCandidate | undefined {
  const verified = candidates.filter((c): c is ProvedCandidate => c.verdict?.verdict === 'verified');
  return verified.sort((a, b) => suspicionsOf(b).length - suspicionsOf(a).length).at(-1);
}

/** Since the last withdrawal of a test. */
const currentCandidates = ({ candidates, candidatesOutdated }: RunState) => candidates.slice(candidatesOutdated);

/** Nothing but an edit to the frozen test could satisfy a linter that objects to it. It must still fail before the fix. */
export function mayTidyTest(state: RunState): boolean {
  return currentCandidates(state).some(({ verdict }) => verdict?.reasons.some(({ code }) => code === 'lint_failed'));
}

/** The model's latest fix, if it was verified and its test stands: the run has gone on only because of a suspicion. */
export function sentBackCandidate(state: RunState): TriedCandidate | undefined {
  const last = currentCandidates(state).at(-1);
  return last?.source === 'model' && last.verdict?.verdict === 'verified' ? last : undefined;
}

/** A quoted fix that brought no test and broke none. Nothing speaks for it, but nothing refuted it either. */
export function isUntested({ brought, verdict }: TriedCandidate): boolean {
  return (
    brought === 'fix' && verdict?.verdict === 'rejected' && verdict.reasons.every((r) => r.code === 'no_failing_test')
  );
}

/** A quoted test that fails, as it was meant to. */
function isOnlyAReproduction({ brought, verdict }: TriedCandidate): boolean {
  return brought === 'test' && verdict?.reproduces.length !== 0;
}

/** Where the base could be set up, a set-up that fails is the doing of the candidate's own dependencies. */
function isRefutation({ verdict, reasons }: Verdict, { prepared }: RunState): boolean {
  return verdict === 'rejected' || (!prepared?.problem && reasons.some(({ code }) => code === 'setup_failed'));
}

/** The part of a candidate that its author wrote. */
export function withoutUpgrade(patch: Patch, { upgrade }: RunState): Patch {
  return upgrade ? remainderAfter(upgrade.patch, patch) : patch;
}

/** This run's failed hypotheses, each with its candidate's number. */
export function failedHypotheses(state: RunState): (Hypothesis & { number: number })[] {
  return state.candidates.flatMap((candidate) => {
    const { number, source, quoted, patch, verdict } = candidate;
    const summary = (source === 'model' && candidate.amendment?.subject) || candidate.summary;
    if (
      !verdict ||
      !isRefutation(verdict, state) ||
      source === 'given' ||
      source === 'search' ||
      isUntested(candidate) ||
      isOnlyAReproduction(candidate)
    )
      return [];
    const diff = cutMiddle(
      patch.length > 0 ? readableDiff(withoutUpgrade(patch, state)) : (quoted ?? ''),
      MAX_DIFF_LENGTH,
    );
    const tree = state.started.task.base.tree;
    return [{ number, source, summary, quoted, diff, reasons: verdict.reasons, output: verdict.outputAfter, tree }];
  });
}

/** The failed hypotheses of the whole issue, oldest first. */
export function allHypotheses(state: RunState): Hypothesis[] {
  return [...state.started.task.earlierHypotheses, ...failedHypotheses(state).map(({ number, ...rest }) => rest)];
}

/** The independent tests that a candidate is held to. They follow a fix into later runs, and so does their doubt. */
export function secondOpinionOn({ source }: Candidate, { started, secondOpinion }: RunState): Patch | undefined {
  const inherited = started.task.earlierFix?.secondOpinion;
  if (source === 'earlier_run') return inherited;
  if (source !== 'model') return undefined;
  return secondOpinion ?? (started.task.goal === 'revise' ? inherited : undefined);
}

/** What is known of a migration's breakage, by which the passages of long sources are chosen. */
export function breakageOf({ started, reproduction }: RunState): string {
  return [reportOf(started.task), reproduction?.output].join('\n');
}

type Inheritance = Pick<Task, 'parentRun' | 'earlierHypotheses' | 'earlierFix' | 'earlierTest'>;

/** What the next run on an issue inherits from the one before. */
export function inheritance(parent: RunState): Inheritance {
  const { run, task } = parent.started;
  const proved = provedCandidate(parent);
  const wasPublished = parent.publication?.kind === 'pull_request';
  const isRefuted = failedHypotheses(parent).some(({ source }) => source === 'earlier_run');
  const inherited = isRefuted && !task.keepsEarlierFix ? null : task.earlierFix;
  const secondOpinion = proved && secondOpinionOn(proved, parent);
  return {
    parentRun: run,
    earlierHypotheses: allHypotheses(parent),
    earlierFix: proved ? { candidate: proved, tree: task.base.tree, wasPublished, secondOpinion } : inherited,
    earlierTest: parent.ending?.outcome === 'reproduced' ? parent.ending.patch : undefined,
  };
}
