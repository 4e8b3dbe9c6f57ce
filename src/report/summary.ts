import { failedHypotheses, provedCandidate } from '../core/findings.js';
import type { RunState } from '../core/run-state.js';
import { hypothesisComment } from './hypothesis.js';
import { blocks, prose } from './markdown.js';
import { BUNDLED_NOTICE } from './migration.js';
import { describeUsage, HEADLINES } from './progress.js';
import { describeFix } from './pull-request.js';
import { describeEnding, describeProgress, statusComment } from './status.js';

/** The trace's `summary.md`. */
export function runSummary(state: RunState): string {
  const { ending, publication, started } = state;
  if (started.task.goal === 'verify') return `${statusComment(state)}\n`;
  const proved = provedCandidate(state);
  const earlier = started.task.earlierHypotheses.length;
  const text = blocks(
    `# ${prose(started.task.issue.title, 300)}`,
    started.task.migration?.example && `> ${BUNDLED_NOTICE}`,
    ending ? `## ${HEADLINES[ending.outcome]} (\`${ending.outcome}\`)` : '## Not finished',
    ending && describeEnding(ending, publication),
    describeProgress(state),
    prose(describeUsage(state)),
    proved && blocks(`## The fix (candidate-${proved.number}.patch)`, describeFix(state, proved)),
    ...failedHypotheses(state).map((hypothesis, index) => hypothesisComment(hypothesis, earlier + index + 1)),
  );
  return `${text}\n`;
}
