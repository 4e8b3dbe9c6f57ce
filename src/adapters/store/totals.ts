import type { Database } from './database.js';

/** Sums over tables from which nothing is ever deleted. */
export interface Totals {
  opened: number;
  merged: number;
  closedUnmerged: number;
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  usd: number;
}

export interface RunTotals {
  outcome: string;
  count: number;
  seconds: number;
  /** For each of the bounds that were asked for, how many runs took no longer. */
  within: number[];
}

export async function readTotals({ sql }: Database): Promise<Totals> {
  // A model call stands at its worst case until it is answered, so it counts only once that is surely over.
  // Dollars are added as decimals: a sum of floats depends on their order, and could fall by a hair.
  const { rows } = await sql.query<Totals>(
    `SELECT * FROM
       (SELECT count(*) AS opened, count(*) FILTER (WHERE state = 'merged') AS merged,
               count(*) FILTER (WHERE was_closed) AS "closedUnmerged" FROM patchpilot.pull_requests) pulls,
       (SELECT count(*) AS "modelCalls", coalesce(sum(input_tokens), 0) AS "inputTokens",
               coalesce(sum(output_tokens), 0) AS "outputTokens", coalesce(sum(usd::numeric), 0) AS usd
        FROM patchpilot.spending LEFT JOIN patchpilot.ended_runs USING (run)
        WHERE outcome IS NOT NULL OR at < now() - interval '12 hours') spent`,
  );
  return rows[0] as Totals;
}

export async function readRunTotals({ sql }: Database, boundsSeconds: readonly number[]): Promise<RunTotals[]> {
  const counts = boundsSeconds.map((seconds) => `count(*) FILTER (WHERE duration_ms <= ${1000 * seconds})`);
  const { rows } = await sql.query<RunTotals>(
    `SELECT outcome, count(*), sum(duration_ms) / 1000 AS seconds, json_build_array(${counts.join(', ')}) AS within
     FROM patchpilot.ended_runs GROUP BY outcome`,
  );
  return rows;
}
