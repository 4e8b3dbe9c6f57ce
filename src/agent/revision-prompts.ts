import { readableDiff } from '../core/diff.js';
import { allHypotheses, failedHypotheses, sentBackCandidate, suspicionsOf } from '../core/findings.js';
import type { ReviewThread, Revision } from '../core/revision.js';
import type { RunState } from '../core/run-state.js';
import { cutMiddle, lastLines } from '../core/text.js';
import {
  describeCommitStyle,
  describeHypothesis,
  describeIssue,
  paragraphs,
  prompt,
  sections,
  tagged,
} from './prompts.js';

const MAX_PATCH_LENGTH = 16_000;
const MAX_WORDS_LENGTH = 12_000;
const MAX_HUNK_LENGTH = 800;
/** Shared out among the threads; the logs and the discussion have as much each. */
const MAX_PART_LENGTH = 30_000;

/** In sections, so that a summary can cut each by itself. */
export function revisionPrompt(state: RunState, revision: Revision, isNewConversation: boolean): string[] {
  const suspect = sentBackCandidate(state);
  const doubts = suspect && suspicionsOf(suspect).map(({ code, message }) => `${code}: ${message}`);
  const news = isNewConversation ? [] : failedHypotheses(state).filter(({ number }) => number > state.candidatesSeen);
  const workspace = suspect
    ? 'The workspace holds your revision. If the doubt is wrong, hand it in again unchanged, and say why in `reply`.'
    : 'The workspace holds the pull request as it stands.';
  return sections(
    ...(isNewConversation ? briefing(state, revision) : []),
    ...news.map(describeHypothesis),
    doubts &&
      `Your revision passed the proof, but the harness doubts it:\n${tagged('findings', paragraphs(...doubts, suspect.verdict?.outputAfter))}`,
    prompt('revise', { workspace, attempt: state.attempts, attempts: state.started.limits.attempts }),
  );
}

function briefing(
  state: RunState,
  { pullRequest, patch, words, threads, discussion, failedChecks }: Revision,
): string[] {
  const { task } = state.started;
  const hypotheses = allHypotheses(state);
  const { summary, change } = task.earlierFix?.candidate ?? {};
  const description = paragraphs(pullRequest.title, summary, change?.split('\n').slice(1).join('\n'));
  const share = (parts: readonly unknown[]) => Math.max(400, MAX_PART_LENGTH / parts.length);
  return sections(
    describeIssue(task),
    state.overview,
    describeCommitStyle(task),
    hypotheses.length > 0 && 'These were tried and failed. Do not repeat them.',
    ...hypotheses.map(describeHypothesis),
    tagged('pull_request', paragraphs(description, cutMiddle(readableDiff(patch), MAX_PATCH_LENGTH))),
    discussion.length > 0 && tagged('discussion', cutMiddle(describeRemarks(discussion), MAX_PART_LENGTH)),
    words && `A maintainer writes:\n${tagged('review', cutMiddle(words, MAX_WORDS_LENGTH))}`,
    ...threads.map((thread, index) => describeThread(thread, index + 1, share(threads))),
    failedChecks.length > 0 && "The repository's own CI fails on the pull request, and not on its base.",
    ...failedChecks.map(({ name, log }) =>
      tagged('failed_check', `${name}\n\n${lastLines(log, share(failedChecks.filter((check) => check.log)))}`),
    ),
  );
}

function describeThread({ path, hunk, comments }: ReviewThread, number: number, room: number): string {
  const place = `Thread ${number}, on ${path}, at the last of these lines:\n${lastLines(hunk, MAX_HUNK_LENGTH)}`;
  return tagged('thread', paragraphs(place, cutMiddle(describeRemarks(comments), room)));
}

function describeRemarks(remarks: Revision['discussion']): string {
  return paragraphs(...remarks.map(({ author, body }) => `${author}:\n${body}`));
}
