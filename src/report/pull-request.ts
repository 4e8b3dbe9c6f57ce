import { BUG_CLASS_NAMES } from '../core/bug-class.js';
import { diffStat } from '../core/diff.js';
import { allHypotheses, type ProvedCandidate, suspicionsOf } from '../core/findings.js';
import { pathsOf } from '../core/patch.js';
import type { Proposal } from '../core/ports/publisher.js';
import type { RunState } from '../core/run-state.js';
import type { Hypothesis } from '../core/task.js';
import { count, listSome } from '../core/text.js';
import { closingLine, commitMessage, commitSubject } from './commit-message.js';
import { describeReasons } from './hypothesis.js';
import { blocks, bullets, code, defuseClosings, fence, fitted, folded, MAX_BODY_BYTES, prose } from './markdown.js';
import { describeCitations } from './migration.js';
import { describeUsage } from './progress.js';
import { checkReport, describeAlerts, describeProof, describeReplay } from './proof.js';
import { isProved } from './template/checklist.js';
import { fillTemplate } from './template/fill.js';
import { parseTemplate, type Section } from './template/parse.js';

const MAX_FILES_SHOWN = 10;
const MAX_HYPOTHESES_SHOWN = 5;
/** A subject's area is that of the source, where there is a choice. */
const LOOKS_LIKE_A_TEST = /(?<![a-z])(test|spec)s?(?![a-z])/i;

export function proposalText(state: RunState, fix: ProvedCandidate): Omit<Proposal, 'patch'> {
  const { issue, conventions } = state.started.task;
  const [subject, ...explanation] = fix.change?.split('\n') ?? [];
  const commit = {
    subject: subject?.trim() || `Fix: ${issue.title}`,
    paragraphs: fix.change === null ? [] : [fix.summary, explanation.join(' ')],
    closes: issue.number,
    paths: pathsOf(fix.patch).sort((a, b) => Number(LOOKS_LIKE_A_TEST.test(a)) - Number(LOOKS_LIKE_A_TEST.test(b))),
  };
  return {
    title: commitSubject(commit, conventions),
    commitMessage: commitMessage(commit, conventions),
    body: (head) => pullRequestBody(state, fix, head),
    isDraft: suspicionsOf(fix).length > 0,
    check: (head) => checkReport(state, fix, head),
  };
}

function pullRequestBody(state: RunState, fix: ProvedCandidate, commit: string): string {
  const { issue, conventions } = state.started.task;
  const isTrue = (item: string) => suspicionsOf(fix).length === 0 && isProved(item, fix.verdict);
  const bodyIn = (template: readonly Section[]) =>
    fitted((room) => {
      const proof = blocks(
        describeProof(state, fix, room),
        describeHypotheses(allHypotheses(state), room),
        describeReplay(state, commit),
        `**Cost.** ${prose(describeUsage(state))}`,
      );
      const answers = {
        cause: defuseClosings(blocks(describeCause(fix), describeCitations(state, fix, room))),
        change: defuseClosings(describeChange(fix)),
        proof: defuseClosings(proof),
        link: closingLine(issue.number),
      };
      return blocks(defuseClosings(describeAlerts(fix.verdict, room)), fillTemplate(template, answers, isTrue));
    });
  const body = bodyIn(parseTemplate(conventions?.pullRequestTemplate ?? ''));
  // The evidence matters more than the form.
  return Buffer.byteLength(body) <= MAX_BODY_BYTES ? body : bodyIn(parseTemplate(''));
}

/** Cause, change, proof and confidence: what a reviewer needs, in the order they need it. */
export function describeFix(state: RunState, fix: ProvedCandidate): string {
  return blocks(
    describeAlerts(fix.verdict, 1),
    describeCause(fix),
    describeCitations(state, fix, 1),
    describeChange(fix),
    describeProof(state, fix, 1),
  );
}

function describeCause({ change, summary }: ProvedCandidate): string {
  return `**${change === null ? 'Origin' : 'Cause'}.** ${prose(summary)}`;
}

function describeChange({ change, patch, dropped, search, bugClass }: ProvedCandidate): string {
  const files = diffStat(patch).map(({ path, added, removed }) => `${code(path, 200)} +${added} −${removed}`);
  return blocks(
    `**Change.** ${prose(change?.split('\n').slice(1).join(' ') ?? 'Exactly as quoted.')}`,
    bullets(
      ...files.slice(0, MAX_FILES_SHOWN),
      files.length > MAX_FILES_SHOWN && `and ${count(files.length - MAX_FILES_SHOWN, 'more file')}`,
      bugClass && `Bug class: ${BUG_CLASS_NAMES[bugClass].toLowerCase()}`,
      dropped.length > 0 && `Left out, since no test needs it: ${prose(listSome(dropped), 600)}`,
      search?.rivals.length
        ? `These pass the same tests, and seemed less likely: ${prose(listSome(search.rivals), 600)}`
        : false,
    ),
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
