import { PatchPilotError } from '../../core/errors.js';
import { type Database, exclusively } from './sql.js';

/** Only ever add to this list: the database records how many entries it has had. */
const MIGRATIONS = [
  // Triggers and events are JSON in `text` columns, because `jsonb` cannot hold a NUL character.
  `CREATE TABLE patchpilot.jobs (
     id uuid PRIMARY KEY,
     position bigint GENERATED ALWAYS AS IDENTITY,
     delivery text NOT NULL UNIQUE,
     issue text NOT NULL,
     trigger text NOT NULL,
     tries integer NOT NULL DEFAULT 0,
     received_at timestamptz NOT NULL DEFAULT now(),
     accepted_at timestamptz,
     finished_at timestamptz
   );
   CREATE INDEX ON patchpilot.jobs (issue, position);
   CREATE TABLE patchpilot.events (
     run uuid NOT NULL,
     seq integer NOT NULL,
     event text NOT NULL,
     PRIMARY KEY (run, seq)
   );`,
  // Spending and pull requests outlive the jobs that they came from, since budgets and metrics count them.
  `CREATE TABLE patchpilot.spending (
     run uuid NOT NULL,
     call integer NOT NULL,
     repository bigint NOT NULL,
     at timestamptz NOT NULL DEFAULT now(),
     input_tokens bigint NOT NULL,
     output_tokens bigint NOT NULL,
     usd double precision,
     PRIMARY KEY (run, call)
   );
   CREATE INDEX ON patchpilot.spending (at);
   CREATE TABLE patchpilot.pull_requests (
     repository bigint NOT NULL,
     number integer NOT NULL,
     state text NOT NULL CHECK (state IN ('open', 'merged', 'closed')),
     PRIMARY KEY (repository, number)
   );

   ALTER TABLE patchpilot.jobs
     ADD repository bigint,
     ADD installation bigint,
     ADD number integer, -- of the issue or pull request on which it was asked
     ADD asked_at timestamptz,
     ADD line integer, -- the issue whose runs it is one of; null until intake has passed it on
     ADD due_at timestamptz NOT NULL DEFAULT now(),
     ADD lease uuid UNIQUE,
     ADD worker uuid,
     ADD started_at timestamptz, -- when the lane of runs last took it up
     ADD crashes integer NOT NULL DEFAULT 0, -- in a row, as are the failures
     ADD failures integer NOT NULL DEFAULT 0,
     ADD cancels integer[], -- the issues and pull requests on which it stops earlier jobs
     ADD cancels_because text,
     ADD cancelled_by uuid,
     ADD cancel_reason text,
     ADD set_aside_reason text;
   -- By pattern, because the JSON operators refuse a document that holds a NUL character.
   UPDATE patchpilot.jobs SET
     repository = split_part(issue, '#', 1)::bigint,
     number = split_part(issue, '#', 2)::integer,
     installation = substring(trigger FROM '"installationId":([0-9]+)')::bigint,
     asked_at = coalesce(substring(trigger FROM '"at":"([0-9-]{10}T[0-9:.]+Z)"')::timestamptz, received_at),
     line = CASE WHEN accepted_at IS NOT NULL THEN split_part(issue, '#', 2)::integer END;
   ALTER TABLE patchpilot.jobs
     ALTER repository SET NOT NULL,
     ALTER installation SET NOT NULL,
     ALTER number SET NOT NULL,
     ALTER asked_at SET NOT NULL;
   CREATE INDEX ON patchpilot.jobs (repository, line);
   CREATE INDEX ON patchpilot.jobs (repository, number) WHERE finished_at IS NULL;
   CREATE INDEX ON patchpilot.jobs (repository, asked_at) WHERE cancels IS NOT NULL;
   CREATE INDEX ON patchpilot.jobs (repository, started_at);
   CREATE INDEX ON patchpilot.jobs (installation, started_at);
   CREATE TABLE patchpilot.workers (
     id uuid PRIMARY KEY,
     owner text NOT NULL, -- the labels on its containers, in JSON
     slots integer NOT NULL,
     started_at timestamptz NOT NULL DEFAULT now(),
     has_ended boolean NOT NULL DEFAULT false,
     alive_until timestamptz NOT NULL,
     seen_at timestamptz NOT NULL DEFAULT now()
   );
   CREATE TABLE patchpilot.pause (
     only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
     since timestamptz NOT NULL DEFAULT now()
   );`,
  // Counters must never fall. So an ended run outlives its job, and a pull request that was closed keeps a mark, since
  // it may yet be reopened and merged.
  `CREATE TABLE patchpilot.ended_runs (
     run uuid PRIMARY KEY,
     outcome text NOT NULL,
     duration_ms bigint NOT NULL
   );
   ALTER TABLE patchpilot.pull_requests ADD COLUMN was_closed boolean NOT NULL DEFAULT false;`,
  // What the workspace lists. All of it is derived from logs: a job waits in `unsummarized` until its run's row is
  // final, whether the job is older than this migration, new, or restored from a backup.
  `CREATE TABLE patchpilot.runs (
     id text COLLATE "C" PRIMARY KEY,
     origin text NOT NULL,
     goal text NOT NULL,
     title text NOT NULL,
     repository text COLLATE "C" NOT NULL,
     issue_number bigint,
     status text NOT NULL,
     started_at timestamptz NOT NULL,
     duration_ms bigint,
     cost_usd numeric,
     words tsvector NOT NULL,
     traces text, -- the folder that holds its trace; null for a job's run
     repository_id bigint,
     pull_number bigint,
     pull_url text,
     pull_state text,
     opened_pull boolean NOT NULL
   );
   CREATE INDEX ON patchpilot.runs (started_at, id);
   CREATE INDEX ON patchpilot.runs (status, started_at, id);
   CREATE INDEX ON patchpilot.runs (repository, started_at, id);
   CREATE INDEX ON patchpilot.runs (repository, status, started_at, id);
   CREATE INDEX ON patchpilot.runs (repository_id, pull_number) WHERE pull_number IS NOT NULL;
   CREATE INDEX ON patchpilot.runs USING gin (words) WITH (fastupdate = off);

   CREATE TABLE patchpilot.run_days (
     repository text COLLATE "C", -- empty for the sum over all
     day date,
     status text,
     runs integer NOT NULL,
     merged integer NOT NULL,
     cost_usd numeric NOT NULL,
     PRIMARY KEY (repository, day, status)
   );
   CREATE FUNCTION patchpilot.count_run(run patchpilot.runs, sign integer) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
     INSERT INTO patchpilot.run_days AS known
     SELECT name, (run.started_at AT TIME ZONE 'UTC')::date, run.status, sign,
            CASE WHEN run.opened_pull AND run.pull_state = 'merged' THEN sign ELSE 0 END, sign * coalesce(run.cost_usd, 0)
     FROM unnest(ARRAY['', run.repository]) name
     ON CONFLICT (repository, day, status) DO UPDATE
     SET runs = known.runs + excluded.runs, merged = known.merged + excluded.merged,
         cost_usd = known.cost_usd + excluded.cost_usd;
   END $$;
   CREATE FUNCTION patchpilot.recount_run() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
     IF TG_OP <> 'INSERT' THEN PERFORM patchpilot.count_run(OLD, -1); END IF;
     IF TG_OP <> 'DELETE' THEN PERFORM patchpilot.count_run(NEW, 1); END IF;
     RETURN NULL;
   END $$;
   CREATE TRIGGER recount AFTER INSERT OR UPDATE OR DELETE ON patchpilot.runs
     FOR EACH ROW EXECUTE FUNCTION patchpilot.recount_run();

   CREATE FUNCTION patchpilot.copy_pull_state() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
     UPDATE patchpilot.runs SET pull_state = NEW.state WHERE repository_id = NEW.repository AND pull_number = NEW.number;
     RETURN NULL;
   END $$;
   CREATE TRIGGER copy_state AFTER INSERT OR UPDATE ON patchpilot.pull_requests
     FOR EACH ROW EXECUTE FUNCTION patchpilot.copy_pull_state();

   CREATE TABLE patchpilot.unsummarized (position bigint PRIMARY KEY, job uuid NOT NULL);
   INSERT INTO patchpilot.unsummarized SELECT position, id FROM patchpilot.jobs;
   CREATE FUNCTION patchpilot.await_summary() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
     INSERT INTO patchpilot.unsummarized VALUES (NEW.position, NEW.id) ON CONFLICT DO NOTHING;
     RETURN NULL;
   END $$;
   CREATE TRIGGER await_summary AFTER INSERT OR UPDATE OF finished_at ON patchpilot.jobs
     FOR EACH ROW EXECUTE FUNCTION patchpilot.await_summary();

   CREATE TABLE patchpilot.sign_ins (digest text PRIMARY KEY, expires_at timestamptz NOT NULL);`,
];

/** @param upTo stops after this many migrations */
export function migrate(database: Database, upTo = MIGRATIONS.length): Promise<void> {
  return exclusively(database, 'migrations', async (sql) => {
    await sql.exec(`CREATE SCHEMA IF NOT EXISTS patchpilot;
      CREATE TABLE IF NOT EXISTS patchpilot.migrations (version integer PRIMARY KEY);`);
    const applied = (await sql.query('SELECT version FROM patchpilot.migrations')).rows.length;
    if (applied > MIGRATIONS.length) {
      throw new PatchPilotError(
        'store_failed',
        'The database was written by a newer PatchPilot.',
        'Upgrade PatchPilot.',
      );
    }
    for (const [index, statements] of MIGRATIONS.slice(applied, upTo).entries()) {
      await sql.exec(statements);
      await sql.query('INSERT INTO patchpilot.migrations VALUES ($1)', [applied + index + 1]);
    }
  });
}
