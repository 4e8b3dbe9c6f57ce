import type { CheckReport } from '../core/ports/publisher.js';
import type { RunState, TriedCandidate } from '../core/run-state.js';
import { count, shellQuote } from '../core/text.js';
import { type Confidence, isSuspicion, type Verdict, type Warning } from '../core/verdict.js';
import { describeReasons } from './hypothesis.js';
import { blocks, bullets, code, codeList, fence, fitted, folded, MAX_BODY_BYTES, prose } from './markdown.js';
import { receiptOf, serializeReceipt } from './receipt.js';

const MAX_TESTS_SHOWN = 5;
const MAX_WARNINGS_SHOWN = 8;

type Judged = Pick<TriedCandidate, 'confidence'> & { verdict: Verdict };

const isUrgent = (warning: Warning) => warning.code === 'changed_expectation' || isSuspicion(warning);
const describeWarning = ({ code: name, message }: Warning) => `${prose(message, 400)} (\`${name}\`)`;

/** What a reviewer must see before anything else. */
export function describeAlerts({ warnings }: Verdict): string {
  const urgent = warnings.filter(isUrgent).sort((a, b) => Number(isSuspicion(a)) - Number(isSuspicion(b)));
  return blocks(
    ...urgent
      .slice(0, MAX_WARNINGS_SHOWN)
      .map((w) => `> [!${isSuspicion(w) ? 'CAUTION' : 'WARNING'}]\n> ${describeWarning(w)}`),
  );
}

/** The evidence for a verified patch. */
export function describeProof(state: RunState, { verdict, confidence }: Judged, room: number): string {
  const others = verdict.warnings.filter((warning) => !isUrgent(warning));
  const more = others.length - MAX_WARNINGS_SHOWN;
  return blocks(
    `**Proof.** ${describeSetting(state)}`,
    proofTable(verdict),
    verdict.outputBefore && folded('The failure before the fix', fence(verdict.outputBefore, 'text', 3000 * room)),
    verdict.outputAfter && folded('What the independent tests found', fence(verdict.outputAfter, 'text', 3000 * room)),
    `**Suite.** ${describeSuite(verdict)}${verdict.linted.length > 0 ? ` Lint passes: ${codeList(verdict.linted)}.` : ''}`,
    bullets(...others.slice(0, MAX_WARNINGS_SHOWN).map(describeWarning), more > 0 && `and ${more} more`),
    confidence && describeConfidence(confidence),
  );
}

/** The one command that repeats a proof, in a clone that has fetched the commit. */
export function describeReplay({ started, prepared }: RunState, commit: string): string {
  const image = prepared?.image ? ` --image ${shellQuote(prepared.image.name)}` : '';
  const command = `patchpilot verify --base ${started.task.base.commit} --head ${commit}${image}`;
  return `To repeat the proof in a clone that has this commit: ${code(command, 700)}`;
}

/** The verdict on any patch, whatever it is. */
export function describeVerdict(state: RunState, judged: Judged, room: number): string {
  const { verdict } = judged;
  if (verdict.verdict === 'verified') return blocks(describeAlerts(verdict), describeProof(state, judged, room));
  return blocks(
    describeReasons(verdict),
    verdict.outputAfter && fence(verdict.outputAfter, 'text', 4500 * room),
    bullets(...verdict.warnings.filter(isSuspicion).slice(0, MAX_WARNINGS_SHOWN).map(describeWarning)),
  );
}

export function verdictHeadline({ verdict, warnings }: Verdict): string {
  if (verdict === 'verified') return warnings.some(isSuspicion) ? 'Verified, but under suspicion' : 'Verified';
  return verdict === 'rejected' ? 'Not proved' : 'Inconclusive: the tests could not be run';
}

export function checkReport(state: RunState, judged: Judged, commit: string): CheckReport {
  const { verdict, warnings } = judged.verdict;
  const isUndecided = verdict === 'inconclusive' || warnings.some(isSuspicion);
  return {
    conclusion: verdict === 'rejected' ? 'failure' : isUndecided ? 'neutral' : 'success',
    title: verdictHeadline(judged.verdict),
    summary: fitted((room) => blocks(describeVerdict(state, judged, room), describeReplay(state, commit))),
    details: describeReceipt(state),
  };
}

function describeReceipt(state: RunState): string {
  const receipt = receiptOf(state);
  if (!receipt) return '';
  const json = serializeReceipt(receipt);
  const shown = fence(json, 'json', MAX_BODY_BYTES);
  // A receipt that is cut, or has lost something that looked like a secret, would not replay.
  const isWhole = shown.includes(json) && Buffer.byteLength(shown) < MAX_BODY_BYTES;
  const where = isWhole
    ? 'Save it, and replay it with `patchpilot verify --receipt receipt.json`.'
    : "It cannot be shown whole here; it is in the run's trace folder.";
  return blocks(`The receipt's digest is \`${receipt.sha256}\`. ${where}`, isWhole && shown);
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
