import { type RunSummary, wordsThatFind } from '../../core/run-summary.js';
import type { Database } from './database.js';

export interface StoredSummary extends RunSummary {
  /** The folder that holds its trace; `null` if its log is in the database. */
  traces: string | null;
  /** GitHub's id, by which the App knows the repository's pull requests. */
  repositoryId: number | null;
  /** Several runs may push to one pull request. Its merge counts for the one that opened it. */
  openedPullRequest: boolean;
}

const CHANGING = `goal title repository issue_number status started_at duration_ms cost_usd words
  pull_number pull_url pull_state opened_pull`.split(/\s+/);
const changing = (table: string) => CHANGING.map((column) => `${table}.${column}`).join(', ');

/** Adds or updates each. Of two traces with one id, the first keeps it. */
export async function saveSummaries({ sql }: Database, summaries: readonly StoredSummary[]): Promise<void> {
  if (summaries.length === 0) return;
  const rows = summaries.map(({ pullRequest, ...run }) => ({
    ...run,
    words: wordsThatFind({ ...run, pullRequest }),
    number: pullRequest?.number,
    url: pullRequest?.url,
  }));
  // The lock makes a merge that is noted at this moment wait, and then find the row.
  await sql.query(
    `INSERT INTO patchpilot.runs AS known (id, origin, traces, repository_id, ${CHANGING.join(', ')})
     SELECT id, origin, traces, "repositoryId", goal, title, repository, "issueNumber", status, "startedAt",
            "durationMs", "costUsd", array_to_tsvector(words), number, url,
            (SELECT state FROM patchpilot.pull_requests pull
             WHERE pull.repository = run."repositoryId" AND pull.number = run.number FOR SHARE),
            "openedPullRequest"
     FROM jsonb_to_recordset($1::text::jsonb) run (
       id text, origin text, traces text, "repositoryId" bigint, goal text, title text, repository text,
       "issueNumber" bigint, status text, "startedAt" timestamptz, "durationMs" bigint, "costUsd" numeric, words text[],
       number bigint, url text, "openedPullRequest" boolean)
     ON CONFLICT (id) DO UPDATE SET (${CHANGING.join(', ')}) = (${changing('excluded')})
     WHERE known.traces IS NOT DISTINCT FROM excluded.traces
       AND (${changing('known')}) IS DISTINCT FROM (${changing('excluded')})`,
    [JSON.stringify(rows)],
  );
}

export async function deleteSummaries({ sql }: Database, traces: string, ids: readonly string[]): Promise<void> {
  if (ids.length > 0) await sql.query('DELETE FROM patchpilot.runs WHERE traces = $1 AND id = ANY($2)', [traces, ids]);
}

/** Takes the traces of every other folder off the list. */
export async function keepSummariesOf({ sql }: Database, folders: readonly string[]): Promise<void> {
  await sql.query('DELETE FROM patchpilot.runs WHERE traces IS NOT NULL AND traces <> ALL($1)', [folders]);
}

export async function statusesIn({ sql }: Database, traces: string): Promise<Map<string, RunSummary['status']>> {
  const { rows } = await sql.query<Pick<RunSummary, 'id' | 'status'>>(
    'SELECT id, status FROM patchpilot.runs WHERE traces = $1',
    [traces],
  );
  return new Map(rows.map(({ id, status }) => [id, status]));
}

/** After many rows have changed at once. The embedded database has no background process that would notice. */
export async function tidySummaries({ sql }: Database): Promise<void> {
  await sql.exec('VACUUM ANALYZE patchpilot.runs, patchpilot.run_days, patchpilot.unsummarized');
}
