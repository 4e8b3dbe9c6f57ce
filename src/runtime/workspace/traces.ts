import { existsSync, readdirSync } from 'node:fs';
import { lstat, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { eventsFrom } from '../../adapters/store/file-store.js';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { RunState } from '../../core/run-state.js';
import { type RunLog, type RunSummary, summarize } from '../../core/run-summary.js';
import { PLAIN_PLAN, type RunPlan, readPlan } from '../runs/run-plan.js';
import { EVENTS_FILE, isOwned, tracesOf } from '../runs/trace.js';
import type { Logs } from './logs.js';

const NOTE_FILE = 'workspace.json';
const NOTE_VERSION = 1;
const MAX_LOG_MB = 256;

export const TRACE_NAME = /^[\w-][\w.-]{0,199}$/;

/** What the place of a trace in the workspace's own folder does not tell. */
const noteSchema = z.object({
  version: z.literal(NOTE_VERSION),
  origin: z.enum(['web', 'cli']),
  repository: z.string(),
  /** The project's; `null` for a trace that was brought here without one. */
  folder: z.string().nullable(),
});
export type Note = Omit<z.infer<typeof noteSchema>, 'version'>;

export interface Trace extends RunLog, Note {
  path: string;
  state: RunState;
  plan: RunPlan;
  summary: RunSummary;
}

/** It holds `traces`, for the runs that were started or opened from the page. */
export const workspaceFolder = (home: string) => join(home, 'workspace');
export const ownTraces = (home: string) => join(workspaceFolder(home), 'traces');

export function saveNote(trace: string, note: Note): Promise<void> {
  return writeFile(join(trace, NOTE_FILE), `${JSON.stringify({ version: NOTE_VERSION, ...note }, null, 2)}\n`);
}

/** The folder of traces that the operator means by a project, by such a folder, or by one trace in it. */
export function tracesMeantBy(path: string): string {
  const isTrace = (folder: string) => existsSync(join(folder, EVENTS_FILE));
  if (isTrace(path)) return dirname(path);
  try {
    const holdsTraces = readdirSync(path).some((name) => isTrace(join(path, name)));
    return holdsTraces || basename(path) === 'traces' ? path : tracesOf(path);
  } catch (cause) {
    const remedy = "Give --traces a project's folder, or a folder of traces.";
    throw new PatchPilotError('usage', `${path} cannot be read as a folder: ${messageOf(cause)}.`, remedy, { cause });
  }
}

/** `null` unless the log is a file of its own: a repository can bring traces, and links among them. */
export async function statLog(trace: string) {
  const [folder, file] = await Promise.all(
    [trace, join(trace, EVENTS_FILE)].map((path) => lstat(path).catch(() => null)),
  );
  return folder?.isDirectory() && file?.isFile() ? file : null;
}

/** `null` if there is no log there, or none yet. Throws `store_failed` for a damaged one. */
export async function readTrace(path: string, logs: Logs, home: string): Promise<Trace | null> {
  // Asked first: a run that ends in between would otherwise seem to have been interrupted.
  const wasOwned = isOwned(path);
  const file = await statLog(path);
  if (!file) return null;
  if (file.size > MAX_LOG_MB * 2 ** 20)
    throw new PatchPilotError('store_failed', `The run's log is larger than ${MAX_LOG_MB} MB.`, `Read ${path} itself.`);
  const key = `${path} ${file.ino} ${file.birthtimeMs}`;
  const { events, state } = await logs.read(key, (position) => eventsFrom(join(path, EVENTS_FILE), position));
  if (!state) return null;

  const plan = (await readPlan(path, home)) ?? PLAIN_PLAN;
  const note = dirname(path) === ownTraces(home) ? await readNote(path) : noteByPlace(path, plan);
  const { origin, repository } = note;
  const startedAt = file.mtime.toISOString();
  const heading = { id: basename(path), origin, repository, startedAt, goal: '', title: '', issueNumber: null };
  const summary = summarize(heading, { events, state }, wasOwned || isOwned(path) ? 'running' : 'interrupted');
  return { ...note, path, events, state, plan, summary };
}

function readNote(trace: string): Promise<Note> {
  return readFile(join(trace, NOTE_FILE), 'utf8')
    .then((text) => noteSchema.parse(JSON.parse(text)))
    .catch(() => ({ origin: 'cli', repository: '', folder: null }));
}

function noteByPlace(trace: string, { cloneUrl }: RunPlan): Note {
  const project = resolve(trace, '../../..');
  const folder = tracesOf(project) === dirname(trace) ? project : null;
  return { origin: 'cli', repository: repositoryName({ cloneUrl, folder: folder ?? dirname(trace) }), folder };
}

/** A clone is called as the App would call it, so that one filter finds the runs of both. */
export function repositoryName({ cloneUrl, folder }: { cloneUrl: string | null; folder: string }): string {
  return cloneUrl ? (/([^/:]+\/[^/]+?)(?:\.git)?\/*$/.exec(cloneUrl)?.[1] ?? cloneUrl) : folder;
}
