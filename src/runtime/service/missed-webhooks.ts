import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { AppCredentials } from '../../adapters/github/client.js';
import { type Attempt, type DeliveryHistory, deliveryHistory } from '../../adapters/github/deliveries.js';
import { GitHubError } from '../../adapters/github/retries.js';
import { Postponement } from '../../core/errors.js';

const ROUND_INTERVAL_MS = 60_000;
/** An attempt is listed only once it has ended, and so can turn up behind newer ones. */
const OVERLAP_MS = 5 * 60_000;
/** After each request for one webhook: seven in all, over about a day. After the last pause it is forgotten. */
const PAUSES_MS = [1, 4, 16, 64, 256, 1024, 1024].map((minutes) => minutes * 60_000);

interface RecoveryOptions {
  app: AppCredentials;
  log: Logger;
  signal: AbortSignal;
  /** Whether a job was stored for this delivery, though GitHub did not get the answer. */
  isStored(guid: string): Promise<boolean>;
}

interface Missed {
  attempt: Attempt;
  timesAsked: number;
  dueAtMs: number;
}

/**
 * GitHub never repeats a failed delivery by itself, so this asks it to: at once, and then every minute. Call it when
 * the server listens. It resolves after the signal has fired, and never rejects.
 */
export async function recoverMissedWebhooks(options: RecoveryOptions): Promise<void> {
  const { log, signal } = options;
  let recovery: WebhookRecovery | undefined;
  while (!signal.aborted) {
    let waitMs = ROUND_INTERVAL_MS;
    try {
      recovery ??= new WebhookRecovery(options);
      await recovery.runRound();
    } catch (err) {
      if (err instanceof Postponement) waitMs = err.until.getTime() - Date.now();
      if (!signal.aborted) log.warn({ err }, 'Missed webhooks could not be recovered yet.');
    }
    await sleep(waitMs, undefined, { signal, ref: false }).catch(() => {});
  }
}

/** It remembers nothing over a restart, so an operator who mends the address or the secret gets every webhook anew. */
export class WebhookRecovery {
  readonly #history: DeliveryHistory;
  /** By guid, oldest first. */
  readonly #missed = new Map<string, Missed>();
  #readFromMs = 0;

  constructor(private readonly options: RecoveryOptions) {
    this.#history = deliveryHistory(options.app, options.signal);
  }

  async runRound(): Promise<void> {
    await this.#readNewAttempts();
    for (const [guid, missed] of this.#missed) {
      if (missed.dueAtMs > Date.now()) continue;
      if (missed.timesAsked === PAUSES_MS.length || (await this.options.isStored(guid))) this.#missed.delete(guid);
      else await this.#askFor(missed);
    }
  }

  async #readNewAttempts(): Promise<void> {
    const { attempts, readAtMs } = await this.#history.since(this.#readFromMs);
    for (const attempt of attempts.toReversed()) {
      if (!this.#missed.has(attempt.guid)) this.#missed.set(attempt.guid, { attempt, timesAsked: 0, dueAtMs: 0 });
    }
    for (const { guid, succeeded } of attempts) if (succeeded) this.#missed.delete(guid);
    this.#readFromMs = readAtMs - OVERLAP_MS;
  }

  async #askFor(missed: Missed): Promise<void> {
    const { log } = this.options;
    const delivery = missed.attempt.guid;
    try {
      await this.#history.redeliver(missed.attempt);
      log.info({ delivery, timesAsked: missed.timesAsked + 1 }, 'GitHub was asked to send a missed webhook again.');
    } catch (err) {
      // An outage ends the round, which keeps the order. A refusal must not hold up the webhooks behind this one.
      if (!(err instanceof GitHubError) || err.isTransient) throw err;
      log.warn({ err, delivery }, 'GitHub will not send a missed webhook again.');
    }
    missed.dueAtMs = Date.now() + (PAUSES_MS[missed.timesAsked++] ?? 0);
    if (missed.timesAsked === PAUSES_MS.length) {
      log.warn({ delivery }, "That was the last request for this webhook. Check the App's webhook URL and secret.");
    }
  }
}
