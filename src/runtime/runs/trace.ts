import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HOST_LABEL, isOrphan, ownerLabels, thisHost } from '../../adapters/sandboxes/owner.js';
import { renderDiff } from '../../core/diff.js';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { type RunEvent, serializeEvent } from '../../core/events.js';
import { type RunState, replay } from '../../core/run-state.js';
import { dependencyMap } from '../../report/dependency-map.js';
import { receiptOf, serializeReceipt } from '../../report/receipt.js';
import { runSummary } from '../../report/summary.js';

export const EVENTS_FILE = 'events.jsonl';
export const RECEIPT_FILE = 'receipt.json';
export const REPRODUCTION_FILE = 'reproduction.patch';
const OWNER_FILE = 'owner.json';

export const tracesOf = (folder: string) => join(folder, '.patchpilot', 'traces');

export const newRunId = () => `${new Date().toISOString().replace(/[-:]|\..*/g, '')}-${randomBytes(3).toString('hex')}`;

/** Makes the trace of a new run of the command line. Its name is the run's. */
export function newTrace(folder: string): Promise<string> {
  return makeTraceFolder(join(folder, '.patchpilot'), newRunId());
}

/** Whether a process on this machine is working on the run. */
export function isOwned(trace: string): boolean {
  try {
    const labels = JSON.parse(readFileSync(join(trace, OWNER_FILE), 'utf8'));
    return labels[HOST_LABEL] === thisHost() && !isOrphan(labels);
  } catch {
    return false;
  }
}

/** Two processes on one log would garble it. */
export async function whileOwning<T>(trace: string, work: () => Promise<T>): Promise<T> {
  const path = join(trace, OWNER_FILE);
  if (!isOwned(trace)) await rm(path, { force: true });
  await writeFile(path, JSON.stringify(ownerLabels()), { flag: 'wx' }).catch((cause: NodeJS.ErrnoException) => {
    const message = cause.code === 'EEXIST' ? 'Another process is working on this run.' : messageOf(cause);
    throw new PatchPilotError('store_failed', message, `Check ${trace}, and try again.`, { cause });
  });
  return work().finally(() => rm(path, { force: true }));
}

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
  const test = state.ending?.outcome === 'reproduced' && state.ending.patch;
  if (test) await writeFile(join(folder, REPRODUCTION_FILE), renderDiff(test));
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
