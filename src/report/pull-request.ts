import { diffStat } from '../core/diff.js';
import { allHypotheses, type ProvedCandidate, suspicionsOf } from '../core/findings.js';
import type { Proposal } from '../core/ports/publisher.js';
import type { RunState } from '../core/run-state.js';
import type { Hypothesis } from '../core/task.js';
import { count, listSome, oneLine } from '../core/text.js';
import { describeReasons } from './hypothesis.js';
import { blocks, bullets, code, defuse, fence, fitted, folded, prose } from './markdown.js';
import { checkReport, describeAlerts, describeProof, describeReplay } from './proof.js';

const MAX_FILES_SHOWN = 10;
const MAX_HYPOTHESES_SHOWN = 5;

export function proposalText(state: RunState, fix: ProvedCandidate): Omit<Proposal, 'patch'> {
  const { issue } = state.started.task;
  const [subject, ...explanation] = fix.change?.split('\n') ?? [];
  const title = oneLine(defuse(subject ?? ''), 120) || oneLine(defuse(`Fix: ${issue.title}`), 120);
  const closes = issue.number !== null && `Fixes #${issue.number}`;
  const why = fix.change === null ? [] : [fix.summary, explanation.join(' ')];
  return {
    title,
    commitMessage: blocks(title, ...why.map((text) => wrap(defuse(oneLine(text, 1000)))), closes),
    body: (commit) =>
      fitted((room) =>
        blocks(
          describeFix(state, fix, room),
          describeHypotheses(allHypotheses(state), room),
          describeReplay(state, commit),
          closes,
        ),
      ),
    isDraft: suspicionsOf(fix).length > 0,
    check: (commit) => checkReport(state, fix, commit),
  };
}

/** Cause, change, proof and confidence: what a reviewer needs, in the order they need it. */
export function describeFix(state: RunState, fix: ProvedCandidate, room = 1): string {
  const { verdict, change, summary, dropped } = fix;
  const files = diffStat(fix.patch).map(({ path, added, removed }) => `${code(path, 200)} +${added} −${removed}`);
  return blocks(
    describeAlerts(verdict, room),
    `**${change === null ? 'Origin' : 'Cause'}.** ${prose(summary)}`,
    `**Change.** ${prose(change?.split('\n').slice(1).join(' ') ?? 'Exactly as quoted.')}`,
    bullets(
      ...files.slice(0, MAX_FILES_SHOWN),
      files.length > MAX_FILES_SHOWN && `and ${count(files.length - MAX_FILES_SHOWN, 'more file')}`,
      dropped.length > 0 && `Left out, since no test needs it: ${prose(listSome(dropped), 600)}`,
    ),
    describeProof(state, fix, room),
  );
}

function describeHypotheses(hypotheses: readonly Hypothesis[], room: number): string | false {
  const entries = hypotheses
    .map((h, index) =>
      blocks(
        `**${index + 1}.** ${prose(h.summary, 400)}`,
        fence(h.diff, 'diff', 3000 * room),
        describeReasons({ reasons: h.reasons.slice(0, 3) }),
      ),
    )
    .slice(-Math.ceil(MAX_HYPOTHESES_SHOWN * room));
  const earlier = hypotheses.length > entries.length && 'The earlier ones are comments on the issue.';
  return (
    entries.length > 0 &&
    folded(count(hypotheses.length, 'failed hypothesis', 'failed hypotheses'), blocks(earlier, ...entries))
  );
}

/** Commit messages are read at 72 columns. */
function wrap(line: string): string {
  return line.replace(/(?=.{73})(.{1,72}|\S+) /gu, '$1\n');
}
