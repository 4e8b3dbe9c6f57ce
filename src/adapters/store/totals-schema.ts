/**
 * What the counters need so that they never fall: a row for each ended run, which outlives its job, and a mark on a
 * pull request that was closed, since it may yet be reopened and merged.
 */
export const TOTALS_MIGRATION = `CREATE TABLE patchpilot.ended_runs (
     run uuid PRIMARY KEY,
     outcome text NOT NULL,
     duration_ms bigint NOT NULL
   );
   ALTER TABLE patchpilot.pull_requests ADD COLUMN was_closed boolean NOT NULL DEFAULT false;`;
