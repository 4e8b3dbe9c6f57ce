import { readableDiff } from '../core/diff.js';
import { allHypotheses, failedHypotheses, mayTidyTest, sentBackCandidate, suspicionsOf } from '../core/findings.js';
import { pathsOf } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import { cutMiddle, listSome } from '../core/text.js';
import { describeMigration, HOW_TO_CITE_IN_WORDS } from './evidence.js';
import {
  describeCommitStyle,
  describeHypothesis,
  describeIssue,
  MAX_DIFF_LENGTH,
  paragraphs,
  prompt,
  sections,
  tagged,
} from './prompts.js';

/** What the fixer is told next: all that the run knows if its conversation is new, and otherwise the news. */
export function fixerOpening(state: RunState, isNewConversation: boolean): string {
  if (isNewConversation) return paragraphs(...briefing(state), ...instructions(state));
  if (!state.reproduction) return state.attempts > 0 ? prompt('rewrite-test') : paragraphs(...instructions(state));
  const news = failedHypotheses(state).filter(({ number }) => number > state.candidatesSeen);
  const next = state.isReproductionNew
    ? askForFix(state)
    : (describeSuspicions(state) ?? prompt(isMigration(state) ? 'migrate-again' : 'fix-again', attemptOf(state)));
  return paragraphs(...news.map(describeHypothesis), next, allowTidying(state));
}

/** Everything that the run knows so far. */
export function briefing(state: RunState): string[] {
  const { task } = state.started;
  const hypotheses = allHypotheses(state);
  const earlierFix = task.earlierFix && cutMiddle(readableDiff(task.earlierFix.candidate.patch), MAX_DIFF_LENGTH);
  const { test = [] } = state.reproduction ?? {};
  return sections(
    describeIssue(task),
    state.overview,
    describeCommitStyle(task),
    ...describeMigration(state),
    hypotheses.length > 0 && 'These were tried and failed. Do not repeat them.',
    ...hypotheses.map(describeHypothesis),
    earlierFix &&
      `An earlier run proved this patch, and you were asked to try again. It is not applied.\n${tagged('patch', earlierFix)}`,
    test.length > 0 && tagged('test', cutMiddle(readableDiff(test), MAX_DIFF_LENGTH)),
  );
}

export function instructions(state: RunState): string[] {
  if (state.reproduction) return sections(askForFix(state), describeSuspicions(state), allowTidying(state));
  if (state.understood?.kind === 'untestable') return [prompt('draft')];
  return [prompt(state.started.task.goal === 'reproduce' ? 'reproduce' : 'begin')];
}

/** The same for a model without tools, whose system prompt says how to answer. */
export function instructionsInWords(state: RunState): string[] {
  const { reproduction, started } = state;
  const suspect = sentBackCandidate(state);
  return sections(
    reproduction &&
      `The failing test is written, so give only the fix. It fails like this:\n${tagged('output', reproduction.output)}`,
    suspect &&
      `This patch passed, but the harness doubts it. Give a better one, or the same again.\n${tagged('patch', cutMiddle(readableDiff(suspect.patch), MAX_DIFF_LENGTH))}\n${findingsOn(state)}`,
    started.task.goal === 'reproduce' && 'Only the failing test is wanted, and no fix.',
    state.subject && HOW_TO_CITE_IN_WORDS,
  );
}

const isMigration = ({ started }: RunState) => started.task.goal === 'migrate';
const attemptOf = ({ attempts, started }: RunState) => ({ attempt: attempts, attempts: started.limits.attempts });

function askForFix(state: RunState): string {
  const { draft = [], output = '' } = state.reproduction ?? {};
  const kept = state.isReproductionNew && draft.length > 0 ? `, with your changes to ${listSome(pathsOf(draft))}` : '';
  return prompt(isMigration(state) ? 'migrate' : 'fix', {
    ...attemptOf(state),
    kept,
    failure: tagged('output', output),
  });
}

function allowTidying(state: RunState): string | false {
  return Boolean(state.reproduction?.test.length) && mayTidyTest(state) && prompt('tidy-test');
}

function describeSuspicions(state: RunState): string | undefined {
  const findings = findingsOn(state);
  return findings && prompt('suspicion', { ...attemptOf(state), findings });
}

function findingsOn(state: RunState): string | undefined {
  const suspect = sentBackCandidate(state);
  if (!suspect) return undefined;
  const findings = suspicionsOf(suspect).map(({ code, message }) => `${code}: ${message}`);
  return tagged('findings', paragraphs(...findings, suspect.verdict?.outputAfter));
}
