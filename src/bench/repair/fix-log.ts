import { stringify } from 'csv-stringify/sync';
import { cutMiddle, printable } from '../../core/text.js';
import type { RepairRun } from './results.js';

/** A spreadsheet's cell holds 32,767 characters. */
const MAX_CELL_LENGTH = 30_000;

const codeOn = (side: 'before' | 'after') => (run: RepairRun) =>
  run.changes.map((change) => change[side]).join('\n...\n');
/** An error is neither a success nor a failure. */
const is = (result: RepairRun['result']) => (run: RepairRun) =>
  run.result === 'error' ? null : String(run.result === result);

const COLUMNS: Record<string, (run: RepairRun) => string | number | null> = {
  case: (run) => run.case,
  model: (run) => run.model,
  repeat: (run) => run.repeat,
  result: (run) => run.result,
  success: is('fixed'),
  verified_but_wrong: is('verified_but_wrong'),
  outcome: (run) => run.outcome,
  fixed_by: (run) => run.fixedBy,
  confidence: (run) => run.confidence,
  attempts: (run) => run.attempts,
  calls: (run) => run.calls,
  input_tokens: (run) => run.inputTokens,
  output_tokens: (run) => run.outputTokens,
  cost_usd: (run) => run.costUsd,
  seconds: (run) => run.seconds,
  bug_class: (run) => run.bugClass,
  files: (run) => [...new Set(run.changes.map(({ path }) => path))].join('\n'),
  code_before: codeOn('before'),
  code_after: codeOn('after'),
  reason: (run) => run.reason,
  trace: (run) => run.trace,
};

export function fixLog(runs: readonly RepairRun[]): string {
  const rows = runs.map((run) => Object.values(COLUMNS).map((cellOf) => cellOf(run)));
  // Code is indented, and some spreadsheets trim a cell before they look for a formula.
  const string = (text: string) => cutMiddle(printable(text), MAX_CELL_LENGTH).replace(/^(?=\s+[-=+@])/, "'");
  return stringify([Object.keys(COLUMNS), ...rows], { escape_formulas: true, quoted_match: /[;\t]/, cast: { string } });
}
