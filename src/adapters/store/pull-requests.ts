import type { Database } from './database.js';

export type PullRequestState = 'open' | 'merged' | 'closed';

/**
 * Counts one of the App's own pull requests. Webhooks repeat and overtake each other, so `open` never undoes an end,
 * and nothing undoes a merge.
 */
export async function notePullRequest(
  { sql }: Database,
  repositoryId: number,
  number: number,
  state: PullRequestState,
): Promise<void> {
  await sql.query(
    `INSERT INTO patchpilot.pull_requests AS known (repository, number, state, was_closed)
     VALUES ($1, $2, $3::text, $3 = 'closed')
     ON CONFLICT (repository, number) DO UPDATE
     SET state = excluded.state, was_closed = known.was_closed OR excluded.was_closed
     WHERE excluded.state <> 'open' AND known.state <> 'merged'`,
    [repositoryId, number, state],
  );
}
