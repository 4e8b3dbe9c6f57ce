import type { CheckReport } from '../core/ports/publisher.js';
import { imageSourceOf } from '../core/ports/sandbox.js';
import type { RunState, TriedCandidate } from '../core/run-state.js';
import { count, shellQuote } from '../core/text.js';
import { type Confidence, isSuspicion, type Verdict, type Warning } from '../core/verdict.js';
import { describeReasons } from './hypothesis.js';
import { blocks, bullets, code, codeList, fence, fitted, folded, MAX_BODY_BYTES, prose } from './markdown.js';
import { describeTerms } from './migration.js';
import { receiptOf, serializeReceipt } from './receipt.js';

const MAX_TESTS_SHOWN = 5;
const MAX_WARNINGS_SHOWN = 8;

type Judged = Pick<TriedCandidate, 'confidence'> & { verdict: Verdict };

const changesExpectation = (warning: Warning) => warning.code === 'changed_expectation';
const describeWarning = ({ code: name, message }: Warning) => `${prose(message, 400)} (\`${name}\`)`;

function describeWarnings(warnings: readonly Warning[], room: number): string {
  const shown = warnings.slice(0, Math.ceil(MAX_WARNINGS_SHOWN * room));
  const more = warnings.length - shown.length;
  return bullets(...shown.map(describeWarning), more > 0 && `and ${more} more`);
}

/** What a reviewer must see before anything else. Each kind has its own room, so that neither crowds out the other. */
export function describeAlerts({ warnings }: Verdict, room: number): string {
  const alert = (kind: string, lead: string, found: readonly Warning[]) =>
    found.length > 0 && `[!${kind}]\n**${lead}**\n${describeWarnings(found, room)}`.replace(/^/gm, '> ');
  return blocks(
    alert(
      'CAUTION',
      'Under suspicion: the tests pass, but they may not show a real fix.',
      warnings.filter(isSuspicion),
    ),
    alert('WARNING', 'This changes what an existing test expects.', warnings.filter(changesExpectation)),
  );
}

/** The evidence for a verified patch. */
export function describeProof(state: RunState, { verdict, confidence }: Judged, room: number): string {
  const others = verdict.warnings.filter((warning) => !isSuspicion(warning) && !changesExpectation(warning));
  return blocks(
    `**Proof.** ${describeSetting(state)}`,
    proofTable(verdict),
    describeTerms(state),
    verdict.outputBefore && folded('The failure before the fix', fence(verdict.outputBefore, 'text', 3000 * room)),
    verdict.outputAfter && folded('What the independent tests found', fence(verdict.outputAfter, 'text', 3000 * room)),
    `**Suite.** ${describeSuite(verdict)}${verdict.linted.length > 0 ? ` Lint passes: ${codeList(verdict.linted)}.` : ''}`,
    describeWarnings(others, room),
    state.prepared?.installWarning &&
      `**Set-up.** ${prose(state.prepared.installWarning, 600)} The tests ran without that.`,
    confidence && describeConfidence(confidence),
  );
}

/** The one command that repeats a proof, in a clone that has fetched the commit. */
export function describeReplay({ started, prepared }: RunState, commit: string): string {
  const { goal, base, migration } = started.task;
  if (migration) {
    const command = fence(`patchpilot verify --receipt receipt.json --base ${base.commit}`, 'sh', 2000);
    return blocks("To repeat the proof in a clone, save the receipt from this commit's check:", command);
  }
  // A pull request is proved by the default branch's configuration, which the commit that it branched from may lack.
  const { baseline, image, setup } = prepared ?? {};
  const options = [
    ['base', base.commit],
    ['head', commit],
    ...Object.entries(image ? imageSourceOf(image.name) : {}).map(([kind, value]) => [
      kind === 'name' ? 'image' : kind,
      value,
    ]),
    ['build', setup?.build !== 'auto' && setup?.build],
    ...(goal === 'verify' || setup?.isFound ? (setup?.commands ?? []) : []).map((command) => [
      'setup-command',
      command,
    ]),
    ['test-command', (goal === 'verify' || setup?.isFound) && baseline?.command],
  ];
  const words = options.flatMap(([name, value]) => (value ? `--${name} ${shellQuote(value)}` : []));
  return blocks(
    'To repeat the proof in a clone that has this commit:',
    fence(`patchpilot verify ${words.join(' ')}`, 'sh', 2000),
  );
}

/** The verdict on any patch, whatever it is. */
export function describeVerdict(state: RunState, judged: Judged, room: number): string {
  const { verdict } = judged;
  if (verdict.verdict === 'verified') return blocks(describeAlerts(verdict, room), describeProof(state, judged, room));
  return blocks(
    describeReasons(verdict),
    verdict.outputAfter && fence(verdict.outputAfter, 'text', 4500 * room),
    describeWarnings(verdict.warnings.filter(isSuspicion), room),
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
    ? `Save it, and replay it in a clone with \`patchpilot verify --receipt receipt.json --base ${receipt.base.commit}\`.`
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

function describeSuite({ suite, packages }: Verdict): string {
  if (!suite) return 'The whole command passes after the fix.';
  const { passed, skipped, alreadyFailing } = suite;
  const rest = [
    packages &&
      ` Only the packages that the change touches, and those that depend on them, were tested: ${codeList(packages, 6)}.`,
    skipped > 0 && ` ${count(skipped, 'is', 'are')} skipped.`,
    alreadyFailing.length > 0 && ` Failing with or without this change: ${codeList(alreadyFailing)}.`,
  ];
  return `${count(passed, 'test passes', 'tests pass')}, and none that passed before is broken.${rest.filter(Boolean).join('')}`;
}

function describeConfidence({ score, reasons }: Confidence): string {
  const level = score >= 0.8 ? 'high' : score >= 0.6 ? 'medium' : 'low';
  return `**Confidence: ${level} (${score.toFixed(2)}).** ${prose(reasons.join('; ').replace(/^./, (c) => c.toUpperCase()))}.`;
}
