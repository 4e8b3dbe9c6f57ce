import type { z } from 'zod';
import type { DayTally, RunFilter } from '../../core/run-summary.js';
import type { Runs } from '../../runtime/workspace/runs.js';
import { outcomeSchema, type RunPage, type runQuerySchema, type Stats } from '../contract/runs.js';
import { Refusal } from '../http.js';

const DAY_MS = 86_400_000;

/** A cursor names the last run that was seen, so runs that start meanwhile shift no page. */
export async function pageOfRuns(runs: Runs, { cursor, ...filter }: z.output<typeof runQuerySchema>): Promise<RunPage> {
  const found = await runs.search({
    ...filter,
    before: cursor ? parseCursor(cursor) : undefined,
    limit: filter.limit + 1,
  });
  const page = found.slice(0, filter.limit);
  const last = found.length > page.length ? page.at(-1) : undefined;
  return { runs: page, next: last ? `${Date.parse(last.startedAt)}_${last.id}` : null };
}

function parseCursor(cursor: string): RunFilter['before'] {
  const [, time, id] = /^(\d{1,15})_([\w.-]+)$/.exec(cursor) ?? [];
  if (id && Number(time) < Date.UTC(10_000, 0)) return { startedAt: new Date(Number(time)).toISOString(), id };
  throw new Refusal(400, 'That is no cursor.', 'Pass on `next` of the page before.');
}

/** In UTC, oldest first. */
export function daysUpTo(now: number, count: number): string[] {
  return Array.from({ length: count }, (_, index) =>
    new Date(now - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

export function dailyStats(dates: readonly string[], tallies: readonly DayTally[]): Stats['days'] {
  const days = new Map<string, Stats['days'][number]>(
    dates.map((day) => [day, { day, outcomes: {}, merged: 0, costUsd: 0 }]),
  );
  for (const { day, status, runs, merged, costUsd } of tallies) {
    const sum = days.get(day);
    if (!sum) continue;
    const outcome = outcomeSchema.options.find((one) => one === status);
    if (outcome) sum.outcomes[outcome] = (sum.outcomes[outcome] ?? 0) + runs;
    sum.merged += merged;
    sum.costUsd = Number((sum.costUsd + costUsd).toFixed(6));
  }
  return [...days.values()];
}
