import type { Ending, RunEvent } from '../../core/events.js';
import type { RunState } from '../../core/run-state.js';
import {
  type DayTally,
  type RunFilter,
  type RunSummary,
  searchWords,
  summarize,
  wordsThatFind,
} from '../../core/run-summary.js';
import { MAX_KEPT_BYTES, MAX_KEPT_RUNS } from './limits.js';
import type { PastedFile } from './pasted-files.js';

/** What a visitor's run is about. It is kept for a retry, so it holds no key. */
export type Subject = { kind: 'example'; example: string } | { kind: 'files'; files: PastedFile[]; issue: string };

/** A visitor's run. It exists only in memory. */
export interface KeptRun {
  id: string;
  visitor: string;
  address: string;
  subject: Subject;
  startedAt: number;
  events: RunEvent[];
  /** Of its events, as a trace would store them. */
  bytes: number;
  /** `null` until its first event. */
  state: RunState | null;
}

/** Those that began before that time, and the oldest of the others while there is too much. `runs` are oldest first. */
export function dueRuns<Run extends Pick<KeptRun, 'startedAt' | 'bytes'>>(runs: readonly Run[], since: number): Run[] {
  let bytes = 0;
  return runs.toReversed().filter((run, newer) => {
    bytes += run.bytes;
    return run.startedAt < since || newer >= MAX_KEPT_RUNS || bytes > MAX_KEPT_BYTES;
  });
}

/** The engine's remedies name settings and files, and a visitor can change neither. */
const REMEDIES: Partial<Record<Ending['outcome'], string>> = {
  error: "If the call to the model failed, check the key, its provider and the model's id. Then retry.",
  setup_failed: 'The demo installs nothing, so paste code that needs no dependency.',
  not_reproduced: 'Describe one call with its wrong and its right result, or retry with a hint.',
  unresolved: 'Retry with a hint, or with less code.',
};

export function withVisitorRemedy(state: RunState): RunState {
  const { ending } = state;
  return ending?.remedy ? { ...state, ending: { ...ending, remedy: REMEDIES[ending.outcome] } } : state;
}

export function summaryOf(run: KeptRun, isAttended: boolean): RunSummary {
  const { id, subject } = run;
  const repository = subject.kind === 'files' ? 'Pasted files' : `examples/${subject.example.toLowerCase()}`;
  const startedAt = new Date(run.startedAt).toISOString();
  const heading = { id, origin: 'web', repository, startedAt, goal: 'fix', title: '', issueNumber: null } as const;
  return summarize(heading, run, isAttended ? 'running' : 'interrupted');
}

const placeOf = ({ startedAt, id }: Pick<RunSummary, 'startedAt' | 'id'>) => `${startedAt} ${id}`;

/** As the database answers for the operator's runs. */
export function searchIn(runs: readonly RunSummary[], filter: RunFilter): RunSummary[] {
  const { status, repository, text = '', before, limit } = filter;
  const hasWords = (run: RunSummary) => searchWords(text).every((word) => wordsThatFind(run).includes(word));
  return runs
    .filter((run) => (!status || run.status === status) && (!repository || run.repository === repository))
    .filter((run) => hasWords(run) && (!before || placeOf(run) < placeOf(before)))
    .sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1))
    .slice(0, limit);
}

export function tallyOf({ startedAt, status, costUsd }: RunSummary): DayTally {
  return { day: startedAt.slice(0, 10), status, runs: 1, merged: 0, costUsd: costUsd ?? 0 };
}
