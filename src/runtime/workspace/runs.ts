import type { Ending } from '../../core/events.js';
import type { DayTally, RunFilter, RunLog, RunSummary } from '../../core/run-summary.js';

export const STOPPED = 'The run was stopped from the workspace.';

/** A model that a visitor brings. */
export interface OwnModel {
  provider: string;
  model?: string | undefined;
  apiKey: string;
}

/** A run as it stands, with the actions that are possible at this moment. */
export interface OpenRun extends RunLog {
  summary: RunSummary;
  issueUrl: string | null;
  /** Why it ended before its first event, if it did. */
  refusal?: Ending | undefined;
  stop?: (() => Promise<void>) | undefined;
  resume?: (() => Promise<void>) | undefined;
  /** Returns the id of the new run. */
  retry?: ((asked: { hint?: string | undefined; model?: OwnModel | undefined }) => Promise<string>) | undefined;
}

/** The runs that one person may see. */
export interface Runs {
  /** Newest first. */
  search(filter: RunFilter): Promise<RunSummary[]>;
  tally(firstDay: string, repository: string | undefined): Promise<{ days: DayTally[]; repositories: string[] }>;
  /** Cheap to repeat: only what was added to the log is read. */
  open(id: string): Promise<OpenRun | null>;
}
