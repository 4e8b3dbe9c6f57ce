import { basename, join } from 'node:path';
import { fileStore } from '../../adapters/store/file-store.js';
import type { RunEvent } from '../../core/events.js';
import type { EndedRun, RunState } from '../../core/run-state.js';
import type { Work } from '../../engine/run.js';
import { runTask } from '../../engine/run-task.js';
import { receiptOf } from '../../report/receipt.js';
import { mapCacheFor } from '../code-map.js';
import { docsFor } from '../migration/research.js';
import type { Services } from '../services.js';
import { EVENTS_FILE, newTrace, RECEIPT_FILE, writeReadableTrace } from './trace.js';

export interface Watcher {
  signal: AbortSignal;
  onEvent(event: RunEvent, state: RunState): void;
}

export interface TracedRun {
  state: EndedRun;
  trace: string;
  /** The path of its receipt, if it has one. */
  receipt: string | null;
}

/** A run of the command line: its store is a trace folder under `folder`. */
export async function runTraced(services: Services, folder: string, work: Work, watcher: Watcher): Promise<TracedRun> {
  return runInTrace(services, await newTrace(folder), work, watcher);
}

/** Goes on from wherever the trace's log stands. */
export async function runInTrace(
  { settings, sandboxes, redact, log, budget }: Services,
  trace: string,
  work: Work,
  watcher: Watcher,
): Promise<TracedRun> {
  const state = await runTask({
    docs: docsFor(settings),
    ...work,
    id: basename(trace),
    sandboxes,
    budget,
    mapCache: mapCacheFor(settings),
    redact,
    store: fileStore(join(trace, EVENTS_FILE)),
    signal: watcher.signal,
    async onEvent(event, current) {
      if (event.type === 'candidate_judged' || event.type === 'run_ended') await writeReadableTrace(trace, current);
      watcher.onEvent(event, current);
    },
    onError: (err) => log.error({ err }, 'The run met an error.'),
  });
  return { state, trace, receipt: receiptOf(state) && join(trace, RECEIPT_FILE) };
}
