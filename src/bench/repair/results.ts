import { structuredPatch } from 'diff';
import type { BugClass } from '../../core/bug-class.js';
import { provedCandidate } from '../../core/findings.js';
import type { FileChange, FileState, Patch } from '../../core/patch.js';
import type { Candidate } from '../../core/task.js';
import { decodeText, isBinary } from '../../core/text.js';
import { costUsd } from '../../core/usage.js';
import type { TracedRun } from '../../runtime/runs/traced-run.js';
import type { Entrant } from '../entrant.js';

const CONTEXT_LINES = 1;
const MAX_EDIT_LINES = 2000;

/** One run of one case with one model. */
export interface RepairRun {
  case: string;
  model: string;
  repeat: number;
  /** An `error` measures nothing: the case, the sandbox or the provider failed. */
  result: 'fixed' | 'verified_but_wrong' | 'not_fixed' | 'error';
  /** Why it is not `fixed`. */
  reason: string | null;
  outcome: string | null;
  fixedBy: Candidate['source'] | null;
  bugClass: BugClass | null;
  confidence: number | null;
  attempts: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
  seconds: number;
  changes: { path: string; before: string; after: string }[];
  trace: string | null;
}

type Facts = Omit<RepairRun, 'case' | 'model' | 'repeat' | 'result' | 'reason'>;

export const NOTHING_RAN: Facts = {
  outcome: null,
  fixedBy: null,
  bugClass: null,
  confidence: null,
  attempts: 0,
  calls: 0,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  seconds: 0,
  changes: [],
  trace: null,
};

export function factsOf({ state, trace }: TracedRun, fix: Patch, durationMs: number): Facts {
  const proved = provedCandidate(state);
  return {
    outcome: state.ending.outcome,
    fixedBy: proved?.source ?? null,
    bugClass: proved?.bugClass ?? null,
    confidence: proved?.confidence.score ?? null,
    attempts: state.attempts,
    ...state.usage,
    costUsd: costUsd(state),
    seconds: Math.round(durationMs / 100) / 10,
    changes: fix.flatMap(excerptsOf),
    trace,
  };
}

/** The changed lines with their neighbours, as they were and as they are. */
function excerptsOf({ path, before, after }: FileChange): RepairRun['changes'] {
  const textOf = (file: FileState | null) => (!file ? '' : isBinary(file.bytes) ? '(binary)' : decodeText(file.bytes));
  const [old, now] = [textOf(before), textOf(after)];
  const diff = structuredPatch(path, path, old, now, '', '', { context: CONTEXT_LINES, maxEditLength: MAX_EDIT_LINES });
  if (!diff?.hunks.length) return [{ path, before: old, after: now }];
  return diff.hunks.map(({ lines }) => {
    const side = (sign: string) => lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? line.slice(1) : []));
    return { path, before: side('-').join('\n'), after: side('+').join('\n') };
  });
}

export interface Plan {
  suite: string;
  sandbox: string;
  startedAt: string;
  cases: number;
  repeat: number;
}

export function reportOf(plan: Plan, entrants: readonly Entrant[], runs: readonly RepairRun[]) {
  const models = entrants.map((entrant) => tally(entrant, runs, plan.cases * plan.repeat));
  return { ...plan, isComplete: models.every(({ errors, notRun }) => errors + notRun === 0), models, runs };
}
export type Report = ReturnType<typeof reportOf>;

function tally({ name, stopped }: Entrant, all: readonly RepairRun[], planned: number) {
  const runs = all.filter(({ model }) => model === name);
  const ending = (result: RepairRun['result']) => runs.filter((run) => run.result === result);
  const sum = (field: 'attempts' | 'calls' | 'inputTokens' | 'outputTokens' | 'costUsd' | 'seconds') =>
    Number(runs.reduce((total, run) => total + (run[field] ?? 0), 0).toFixed(6));
  return {
    model: name,
    measured: runs.length - ending('error').length,
    fixed: ending('fixed').length,
    /** The search runs before any model, and its fixes are not the model's merit. */
    fixedWithNoCall: ending('fixed').filter(({ calls }) => calls === 0).length,
    verifiedButWrong: ending('verified_but_wrong').length,
    notFixed: ending('not_fixed').length,
    errors: ending('error').length,
    notRun: planned - runs.length,
    stopped,
    attempts: sum('attempts'),
    calls: sum('calls'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    costUsd: runs.some((run) => run.costUsd === null) ? null : sum('costUsd'),
    seconds: sum('seconds'),
  };
}
