import { basename, dirname, join } from 'node:path';
import { diffStat } from '../core/diff.js';
import type { Ending } from '../core/events.js';
import { provedCandidate } from '../core/findings.js';
import type { Patch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import { count, shellQuote } from '../core/text.js';
import { describeDuration, describeUsage, HEADLINES } from '../report/progress.js';
import type { FinishedRun } from '../runtime/runs/run-result.js';
import { REPRODUCTION_FILE, tracesOf } from '../runtime/runs/trace.js';
import { type Paint, paintDiff } from './colour.js';
import { indent, lines } from './plain.js';

export const isSuccess = ({ outcome }: Ending) => ['verified', 'reproduced', 'no_change'].includes(outcome);

export function describeEnding(
  run: FinishedRun,
  { elapsedMs, cwd }: { elapsedMs: number; cwd: string },
  paint: Paint,
): string {
  const { state, trace, receipt, delivery } = run;
  const { outcome, reason, remedy, questions = [], output, patch } = state.ending;
  const colour = isSuccess(state.ending) ? 'green' : outcome === 'error' ? 'red' : 'yellow';
  const canGoOn = delivery && (outcome === 'cancelled' || outcome === 'error');
  return [
    `${paint('bold', paint(colour, HEADLINES[outcome]))} ${lines(`(${outcome}). ${reason}`)}`,
    lines(output && indent(output)),
    patch && outcome !== 'reproduced' ? `\n${paintDiff(patch, paint)}\n` : '',
    lines(
      ...questions.map((question) => `  - ${question}`),
      remedy,
      outcome === 'error' && 'To see the log, set PATCHPILOT_LOG_LEVEL=error.',
      ...deliveryLines(run),
      canGoOn &&
        `To go on from here: patchpilot resume ${dirname(trace) === tracesOf(cwd) ? basename(trace) : shellQuote(trace)}`,
      receipt && `Receipt: ${receipt}`,
      `Trace: ${trace}`,
      `${describeDuration(elapsedMs)}. ${describeUsage(state)}`,
    ),
  ].join('');
}

function deliveryLines({ state, trace, delivery }: FinishedRun): (string | false | null | undefined)[] {
  const { ending, publication } = state;
  const proved = provedCandidate(state);
  const patch = proved?.patch ?? (ending.outcome === 'reproduced' ? ending.patch : undefined);
  if (!patch) return [];
  const [what, file] = proved ? ['fix', `candidate-${proved.number}.patch`] : ['test', REPRODUCTION_FILE];
  const { isWritten, commit, patchFile, prefix, problems = [] } = delivery ?? {};
  const pull = publication?.kind === 'pull_request' ? publication : null;
  return [
    isSuccess(ending) && (describeProof(state) || `${describeSize(patch)}.`),
    pull && `${pull.wasOpen ? 'Updated' : 'Opened'} the pull request ${pull.url}`,
    publication?.kind === 'withheld' && `The open pull request: ${publication.url}`,
    isWritten && `The fix is written to the folder${commit ? `, and committed as ${commit.slice(0, 7)}` : ''}.`,
    ...problems,
    !isWritten && !pull && 'Your files are unchanged.',
    (patchFile || (!isWritten && !pull)) && `The ${what} is in ${patchFile ?? join(trace, file)}`,
    prefix && !patchFile && !isWritten && `For that file, git apply needs --directory=${shellQuote(prefix)}`,
  ];
}

/** What a person weighs before they take the proved fix; empty if there is none. */
export function describeProof(state: RunState): string {
  const proved = provedCandidate(state);
  if (!proved) return '';
  const { patch, confidence, verdict } = proved;
  return lines(
    `${describeSize(patch)}, confidence ${confidence.score.toFixed(2)}: ${confidence.reasons.join('; ')}.`,
    ...verdict.warnings.map(({ code, message }) => `Warning (${code}): ${message}`),
  );
}

function describeSize(patch: Patch): string {
  const files = diffStat(patch);
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  return `${count(files.length, 'file')}, +${total('added')} -${total('removed')}`;
}
