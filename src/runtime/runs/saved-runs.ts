import { existsSync, readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { PatchPilotError } from '../../core/errors.js';
import { parseEvent } from '../../core/events.js';
import { type RunState, replay } from '../../core/run-state.js';
import { PLAIN_PLAN, type RunPlan, readPlan } from './run-plan.js';
import { EVENTS_FILE, isOwned, tracesOf } from './trace.js';

export interface SavedRun {
  trace: string;
  /** The one that holds its trace. */
  folder: string;
  state: RunState;
  plan: RunPlan;
  /** If not, the plan is the plainest, and the run's flags are lost. */
  hasOwnPlan: boolean;
}

interface Query {
  /** A run's name or the start of it, or its trace folder. Unset: the latest that can be resumed. */
  run: string | undefined;
  /** Whose traces are looked through. */
  folder: string;
  cwd: string;
  home: string;
}

const refusal = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);

/** A run that can be resumed. It only reads. */
export async function findSavedRun({ run, folder, cwd, home }: Query): Promise<SavedRun> {
  if (run !== undefined) {
    const saved = await readSavedRun(traceNamed(run, folder, cwd), home);
    const obstacle = obstacleTo(saved);
    if (obstacle) throw refusal(`The run ${basename(saved.trace)} ${obstacle}.`, 'Name another, or start a new run.');
    return saved;
  }
  for (const trace of latestFirst(folder)) {
    const saved = await readSavedRun(trace, home).catch(() => null);
    if (saved && !obstacleTo(saved)) return saved;
  }
  throw refusal(
    `There is no run to resume in ${tracesOf(folder)}.`,
    'Only one that was interrupted, met an error or left its fix unwritten can go on. For another folder, pass --repo.',
  );
}

const isTrace = (path: string) => existsSync(join(path, EVENTS_FILE));

function latestFirst(folder: string): string[] {
  const traces = tracesOf(folder);
  return (statSync(traces, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(traces) : [])
    .map((name) => join(traces, name))
    .filter(isTrace)
    .map((trace) => ({ trace, at: statSync(join(trace, EVENTS_FILE)).mtimeMs }))
    .sort((a, b) => b.at - a.at)
    .map(({ trace }) => trace);
}

function traceNamed(run: string, folder: string, cwd: string): string {
  if (isTrace(resolve(cwd, run))) return resolve(cwd, run);
  const [trace, ...others] = run ? latestFirst(folder).filter((path) => basename(path).startsWith(run)) : [];
  if (trace && others.length === 0) return trace;
  throw refusal(
    trace ? `${others.length + 1} runs have names that start with ${run}.` : `There is no run or trace at "${run}".`,
    `Name one of the folders in ${tracesOf(folder)}, or none for the latest.`,
  );
}

async function readSavedRun(trace: string, home: string): Promise<SavedRun> {
  const folder = resolve(trace, '../../..');
  if (tracesOf(folder) !== dirname(trace)) {
    throw refusal(`${trace} is not among the traces of a project.`, "Move it into the project's .patchpilot/traces.");
  }
  // What follows the last newline is an event whose writing was cut short.
  const lines = (await readFile(join(trace, EVENTS_FILE), 'utf8')).split('\n').slice(0, -1);
  const plan = await readPlan(trace, home);
  const state = replay(lines.filter(Boolean).map(parseEvent));
  return { trace, folder, state, plan: plan ?? PLAIN_PLAN, hasOwnPlan: plan !== null };
}

function obstacleTo({ trace, state, plan }: SavedRun): string | null {
  const { started, ending, publication } = state;
  if (started.task.goal === 'verify' || started.task.goal === 'revise') {
    return 'is about a given patch or pull request, and is started again by its own command';
  }
  if (isOwned(trace)) return 'is still under way in another process';
  if (!ending || ending.outcome === 'cancelled' || ending.outcome === 'error') return null;
  const isUnwritten = plan.hasFolder && publication?.kind === 'folder' && !publication.isWritten;
  return isUnwritten ? null : `has ended (${ending.outcome}), and has nothing left to do`;
}
