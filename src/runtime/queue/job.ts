import type { Job, JobHistory } from '../../adapters/store/jobs.js';
import type { Store } from '../../core/ports/store.js';

/**
 * A job goes through two lanes. Intake takes seconds and never waits for a run, a limit or a pause: it answers what
 * needs no run, and passes the rest on. A handler that throws is called again later, so each must be safe to repeat.
 */
export interface JobHandlers {
  /** The number of the issue in whose line the job shall run; `null` if nothing is left to do. */
  receive(job: ArrivingJob): Promise<number | null>;
  run(job: RunningJob): Promise<void>;
  /** Tells the issue of a run that will not be tried again. `reason` is a sentence for people. */
  setAside(job: RunningJob, reason: string): Promise<void>;
}

/** A job, for as long as this worker holds it. Once another may have it, nothing here writes any more. */
export interface HeldJob extends Job {
  /** Fires with a `Suspension` when the job is lost or must be handed back, and once its handler has returned. */
  signal: AbortSignal;
  /** Comes before every write outside the database. If the job is lost, it fires `signal` and throws its reason. */
  confirm(): Promise<void>;
}

export interface ArrivingJob extends HeldJob {
  /**
   * Cancels the unfinished jobs that were asked for no later than this one, on these issues or pull requests of its
   * repository, or in their lines. Returns how many this job has cancelled, earlier tries included.
   */
  cancelEarlier(numbers: readonly number[], reason: string): Promise<number>;
}

export interface RunningJob extends HeldJob {
  /** Fires with a `Cancellation`, within seconds of the request; it may have fired before the job began. */
  cancelled: AbortSignal;
  /** The log of its run. */
  store: Store;
  history(): Promise<JobHistory>;
  /** From here on it counts as one of the runs. */
  accept(): Promise<void>;
}
