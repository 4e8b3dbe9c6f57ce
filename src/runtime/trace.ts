import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { renderDiff } from '../core/diff.js';
import { messageOf, PatchPilotError } from '../core/errors.js';
import { type RunEvent, serializeEvent } from '../core/events.js';
import { type RunState, replay } from '../core/run-state.js';
import { dependencyMap } from '../report/dependency-map.js';
import { receiptOf, serializeReceipt } from '../report/receipt.js';
import { runSummary } from '../report/summary.js';

export const EVENTS_FILE = 'events.jsonl';
export const RECEIPT_FILE = 'receipt.json';

/** Makes `<root>/traces/<run>`. Traces ignore themselves in git. */
export async function makeTraceFolder(root: string, run: string): Promise<string> {
  const traces = join(root, 'traces');
  try {
    await mkdir(join(traces, run), { recursive: true });
    // `wx` also refuses to write through a link that a repository has put there.
    await writeFile(join(traces, '.gitignore'), '*\n', { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
    });
    return join(traces, run);
  } catch (cause) {
    throw new PatchPilotError(
      'store_failed',
      `The trace cannot be written: ${messageOf(cause)}`,
      `Make ${root} a folder that this user may write to.`,
      { cause },
    );
  }
}

/** Writes what people read in a trace. It is all derived from the events. */
export async function writeReadableTrace(folder: string, state: RunState): Promise<void> {
  for (const { number, patch, quoted } of state.candidates) {
    await writeFile(join(folder, `candidate-${number}.patch`), patch.length > 0 ? renderDiff(patch) : (quoted ?? ''));
  }
  const receipt = receiptOf(state);
  if (receipt) await writeFile(join(folder, RECEIPT_FILE), serializeReceipt(receipt));
  await writeFile(join(folder, 'dependency-map.md'), dependencyMap(state));
  await writeFile(join(folder, 'summary.md'), runSummary(state));
}

/** The whole trace of a run whose log is in the database. */
export async function exportTrace(root: string, events: readonly RunEvent[]): Promise<void> {
  const state = replay(events);
  const folder = await makeTraceFolder(root, state.started.run);
  await writeFile(
    join(folder, EVENTS_FILE),
    events.map((event) => `${serializeEvent(event)}\n`),
  );
  await writeReadableTrace(folder, state);
}
