import type { Database } from '../../adapters/store/database.js';
import { databaseStore } from '../../adapters/store/database-store.js';
import { historyOf, parseTrigger } from '../../adapters/store/jobs.js';
import type { TakenJob } from '../../adapters/store/lanes.js';
import { acceptJob, appendEvent, cancelEarlier, standingLeases } from '../../adapters/store/leases.js';
import { patiently } from '../../adapters/store/outages.js';
import { Cancellation, Suspension } from '../../core/errors.js';
import type { ArrivingJob, RunningJob } from './job.js';

/**
 * One worker's hold on one job. Its signals depend on no other, since on Node 20 a signal made with `AbortSignal.any`
 * is remembered for as long as its sources live.
 */
export class Hold {
  readonly #suspension = new AbortController();
  readonly #cancellation = new AbortController();
  readonly signal = this.#suspension.signal;

  constructor(
    private readonly database: Database,
    readonly lease: string,
    readonly taken: TakenJob,
    /** Puts off the lease's timeout. `false` if it is too late. */
    private readonly renew: () => Promise<boolean>,
  ) {
    this.learn(taken.cancelReason);
  }

  suspend(why: string): void {
    this.#suspension.abort(new Suspension(why));
  }

  /** Takes in what `standingLeases` says of this one. */
  learn(cancelReason: string | null | undefined): void {
    if (cancelReason === undefined) this.#lose();
    else if (cancelReason !== null) this.#cancellation.abort(new Cancellation(cancelReason));
  }

  /** What the handlers are given. */
  job(): ArrivingJob & RunningJob {
    const { database, lease, signal } = this;
    const { id, trigger, tries } = this.taken;
    return {
      id,
      trigger: parseTrigger(trigger),
      tries,
      signal,
      cancelled: this.#cancellation.signal,
      store: {
        read: () => this.#ask(databaseStore(database, id).read),
        append: async (event) => void (await this.#write(() => appendEvent(database, lease, event))),
      },
      history: () => this.#ask(() => historyOf(database, id)),
      accept: async () => void (await this.#write(() => acceptJob(database, lease))),
      cancelEarlier: (numbers, reason) => this.#write(() => cancelEarlier(database, lease, numbers, reason)),
      confirm: async () => {
        // Renewing leaves the write that follows a whole timeout in which no other worker can have the job.
        await this.#write(this.renew);
        this.learn((await this.#ask(() => standingLeases(database, [lease]))).get(lease));
        signal.throwIfAborted();
      },
    };
  }

  #lose(): void {
    this.suspend('This worker has lost the job.');
  }

  /** An outage fires the signal too, so that no caller can take it for an ordinary failure and carry on. */
  #ask<T>(question: () => Promise<T>): Promise<T> {
    return patiently(question).catch((error) => {
      if (error instanceof Suspension) this.#suspension.abort(error);
      throw error;
    });
  }

  async #write<T>(write: () => Promise<T | false | null>): Promise<T> {
    const result = await this.#ask(write);
    if (result !== false && result !== null) return result;
    this.#lose();
    throw this.signal.reason;
  }
}
