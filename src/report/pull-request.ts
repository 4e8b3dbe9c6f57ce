import { diffStat } from '../core/diff.js';
import { allHypotheses, type ProvedCandidate } from '../core/findings.js';
import type { Proposal } from '../core/ports/publisher.js';
import type { RunState } from '../core/run-state.js';
import type { Hypothesis } from '../core/task.js';
import { count, oneLine } from '../core/text.js';
import type { Confidence, Verdict } from '../core/verdict.js';
import { describeReasons } from './hypothesis.js';
import { blocks, bullets, code, codeList, defuse, fence, fitted, folded, prose } from './markdown.js';

const MAX_TESTS_SHOWN = 5;
const MAX_FILES_SHOWN = 10;
const MAX_WARNINGS_SHOWN = 10;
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
    body: fitted((room) =>
      blocks(describeFix(state, fix, room), describeHypotheses(allHypotheses(state), room), closes),
    ),
    isDraft: false,
  };
}

/** Cause, change, proof and confidence: what a reviewer needs, in the order they need it. */
export function describeFix(state: RunState, fix: ProvedCandidate, room = 1): string {
  const { verdict, confidence, change, summary } = fix;
  const expectations = verdict.warnings.filter((warning) => warning.code === 'changed_expectation');
  const others = verdict.warnings.filter((warning) => !expectations.includes(warning));
  const files = diffStat(fix.patch).map(({ path, added, removed }) => `${code(path, 200)} +${added} −${removed}`);
  return blocks(
    expectations.length > 0 && `> [!WARNING]\n> ${prose(expectations.map(({ message }) => message).join(' '))}`,
    `**${change === null ? 'Origin' : 'Cause'}.** ${prose(summary)}`,
    `**Change.** ${prose(change?.split('\n').slice(1).join(' ') ?? 'Exactly as quoted.')}`,
    bullets(
      ...files.slice(0, MAX_FILES_SHOWN),
      files.length > MAX_FILES_SHOWN && `and ${count(files.length - MAX_FILES_SHOWN, 'more file')}`,
    ),
    `**Proof.** ${describeSetting(state)}`,
    proofTable(verdict),
    verdict.outputBefore && folded('The failure before the fix', fence(verdict.outputBefore, 'text', 3000 * room)),
    `**Suite.** ${describeSuite(verdict)}`,
    bullets(
      ...others.slice(0, MAX_WARNINGS_SHOWN).map(({ code: name, message }) => `${prose(message, 400)} (\`${name}\`)`),
      others.length > MAX_WARNINGS_SHOWN && `and ${count(others.length - MAX_WARNINGS_SHOWN, 'more warning')}`,
    ),
    describeConfidence(confidence),
  );
}

function describeSetting({ started, prepared }: RunState): string {
  const where = prepared?.image ? `fresh containers of ${code(prepared.image.name)}` : 'fresh copies';
  const base = started.task.base.commit ?? 'the working tree';
  return `${code(prepared?.baseline?.command ?? '')} ran in ${where}, on ${base}.`;
}

function proofTable({ failToPass }: Verdict): string {
  const cell = (id: string) => code(id, 200).replace(/\\*\|/g, '\\|');
  const more = failToPass.length - MAX_TESTS_SHOWN;
  const names = [...failToPass.slice(0, MAX_TESTS_SHOWN).map(cell), ...(more > 0 ? [`and ${more} more`] : [])];
  const rows = names.map((name) => `| ${name} | ❌ fails 3 of 3 | ✅ passes 3 of 3 |`);
  return ['| Test | Before the fix | After the fix |', '| --- | --- | --- |', ...rows].join('\n');
}

function describeSuite({ suite }: Verdict): string {
  if (!suite) return 'The whole command passes after the fix.';
  const { passed, skipped, alreadyFailing } = suite;
  const rest = [
    skipped > 0 && ` ${count(skipped, 'is', 'are')} skipped.`,
    alreadyFailing.length > 0 && ` Failing with or without this change: ${codeList(alreadyFailing)}.`,
  ];
  return `${count(passed, 'test passes', 'tests pass')}, and none that passed before is broken.${rest.filter(Boolean).join('')}`;
}

function describeConfidence({ score, reasons }: Confidence): string {
  const level = score >= 0.8 ? 'high' : score >= 0.6 ? 'medium' : 'low';
  return `**Confidence: ${level} (${score.toFixed(2)}).** ${prose(reasons.join('; ').replace(/^./, (c) => c.toUpperCase()))}.`;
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
