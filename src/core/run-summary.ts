import type { Ending, RunEvent } from './events.js';
import type { RunState } from './run-state.js';
import { oneLine, printable } from './text.js';
import { costUsd } from './usage.js';

const MAX_NAME_LENGTH = 300;

/** Where a run stands while it has no outcome. */
export type Activity = 'queued' | 'running' | 'interrupted';

/** A run's line in a list. */
export interface RunSummary {
  id: string;
  origin: 'app' | 'web' | 'cli';
  goal: string;
  title: string;
  repository: string;
  issueNumber: number | null;
  status: Activity | Ending['outcome'];
  startedAt: string;
  durationMs: number | null;
  costUsd: number | null;
  pullRequest: { number: number; url: string; state: 'open' | 'merged' | 'closed' | null } | null;
}

/** What is known of a run before its first event. */
export type RunHeading = Omit<RunSummary, 'status' | 'durationMs' | 'costUsd' | 'pullRequest'>;

/** A log and what it folds into; `state` is `null` while it is empty. */
export interface RunLog {
  events: readonly RunEvent[];
  state: RunState | null;
}

/** A database takes no NUL, and no half of a surrogate pair. */
const storable = (text: string) => oneLine(printable(text), MAX_NAME_LENGTH);

/** `status` holds unless the log has an outcome. A trace may come from anywhere, so its times are not trusted. */
export function summarize(heading: RunHeading, { events, state }: RunLog, status: RunSummary['status']): RunSummary {
  const { task } = state?.started ?? {};
  const { ending, publication } = state ?? {};
  const started = timeOf(state?.started.at) ?? Date.parse(heading.startedAt);
  return {
    ...heading,
    goal: task?.goal ?? heading.goal,
    title: storable(task?.issue.title ?? heading.title),
    repository: storable(heading.repository) || '(unknown)',
    issueNumber: task?.issue.number ?? heading.issueNumber,
    status: ending?.outcome ?? status,
    startedAt: new Date(started).toISOString(),
    durationMs: ending ? Math.max(0, (timeOf(events.at(-1)?.at) ?? 0) - started) : null,
    costUsd: state ? costUsd(state) : 0,
    pullRequest:
      publication && 'url' in publication
        ? { number: publication.number, url: storable(publication.url), state: null }
        : null,
  };
}

function timeOf(text: string | undefined): number | null {
  const time = Date.parse(text ?? '');
  return time >= 0 && time < Date.UTC(9999, 0) ? time : null;
}

/** What a search by text looks for: each word, by its first 24 letters. */
export function searchWords(text: string): string[] {
  const words = text
    .normalize('NFKC')
    .toLowerCase()
    .matchAll(/([\p{L}\p{M}\p{N}]{1,24})[\p{L}\p{M}\p{N}]*/gu);
  return [...words].flatMap(([, start]) => start ?? []);
}

/** Those that find a run: every beginning of its words. A database plans a search for exact terms far better. */
export function wordsThatFind({ title, repository, issueNumber }: RunSummary): string[] {
  const beginnings = (word: string) => [...word].map((_, index, letters) => letters.slice(0, index + 1).join(''));
  return [...new Set(searchWords(`${title} ${repository} ${issueNumber ?? ''}`).flatMap(beginnings))];
}

export interface RunFilter {
  status?: RunSummary['status'] | undefined;
  repository?: string | undefined;
  text?: string | undefined;
  /** The last run of the page before. */
  before?: Pick<RunSummary, 'startedAt' | 'id'> | undefined;
  limit: number;
}

/** The runs that started on one day, in UTC, and have one status. */
export interface DayTally {
  day: string;
  status: RunSummary['status'];
  runs: number;
  merged: number;
  costUsd: number;
}

/** It has no outcome, or one that says nothing about the issue. */
export function wasCutShort({ ending }: RunState): boolean {
  return !ending || ending.outcome === 'cancelled' || ending.outcome === 'error';
}
