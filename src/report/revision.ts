import { failedHypotheses, type ProvedCandidate, provedCandidate } from '../core/findings.js';
import { pathsOf } from '../core/patch.js';
import type { Proposal } from '../core/ports/publisher.js';
import type { Response, Revision } from '../core/revision.js';
import type { EndedRun, RunState } from '../core/run-state.js';
import { count } from '../core/text.js';
import { commitMessage } from './commit-message.js';
import { hypothesisComment } from './hypothesis.js';
import { blocks, codeList, fitted, folded, prose } from './markdown.js';
import { passage } from './passage.js';
import { describeUsage, HEADLINES } from './progress.js';
import { describeAlerts } from './proof.js';
import { proposalText } from './pull-request.js';
import { describeEnding } from './status.js';

const MAX_HYPOTHESES_SHOWN = 2;

export const HOW_TO_REVISE_AGAIN = 'A maintainer can comment `/patchpilot revise`, with more words if they help.';

/** The pull request's new body, and a commit that speaks only of what it adds. */
export function revisionText(state: RunState, revision: Revision, fix: ProvedCandidate): Omit<Proposal, 'patch'> {
  const whole = proposalText(state, fix);
  const { title } = revision.pullRequest;
  const message = {
    subject: fix.amendment?.subject ?? whole.title,
    paragraphs: [],
    closes: null,
    paths: pathsOf(fix.patch),
  };
  return {
    ...whole,
    title: fix.change?.split('\n')[0] === title ? title : whole.title,
    commitMessage: commitMessage(message, state.started.task.conventions),
  };
}

/** What the bot may tell its reviewers. Words about a commit that was never added would be untrue. */
export function responseOf(state: RunState): Response | undefined {
  return state.publication?.kind === 'pull_request' ? provedCandidate(state)?.amendment : state.ending?.response;
}

export function threadReply(text: string, { publication }: RunState): string {
  const commit = publication?.kind === 'pull_request' && `<sub>As of ${publication.commit}.</sub>`;
  return blocks(passage(text), commit);
}

/** A revision's one comment. It is posted at the end, since only a new comment notifies the reviewers. */
export function revisionComment(state: EndedRun, { failedChecks }: Revision): string {
  const { ending, publication } = state;
  const response = responseOf(state);
  const added = publication?.kind === 'pull_request' ? publication.commit : null;
  const verdict = provedCandidate(state)?.verdict;
  const inThreads = response?.answers.length ?? 0;
  const headline = response ? (added ? 'revised, with proof' : 'answered, with no commit') : headlineOf(state);
  return fitted((room) =>
    blocks(
      `### PatchPilot: ${headline}`,
      failedChecks.length > 0 && `CI failed on this pull request: ${codeList(failedChecks.map(({ name }) => name))}.`,
      added && verdict && describeAlerts(verdict, room),
      response ? passage(response.reply) : describeEnding(ending, null, room),
      added && `Added ${added}, and proved the whole pull request again against its base.`,
      inThreads > 0 && `Answered ${count(inThreads, 'thread')}.`,
      !response && describeRejected(state, room),
      `<sub>${[!response && HOW_TO_REVISE_AGAIN, prose(describeUsage(state))].filter(Boolean).join(' ')}</sub>`,
    ),
  );
}

function headlineOf({ ending: { outcome } }: EndedRun): string {
  return outcome === 'verified' || outcome === 'unresolved' ? 'not revised' : HEADLINES[outcome].toLowerCase();
}

function describeRejected(state: RunState, room: number): string | false {
  const first = state.started.task.earlierHypotheses.length + 1;
  const all = failedHypotheses(state).map((hypothesis, index) => hypothesisComment(hypothesis, first + index));
  const shown = all.slice(-Math.ceil(MAX_HYPOTHESES_SHOWN * room));
  return all.length > 0 && room > 1 / 8 && folded('What was tried', blocks(...shown));
}
