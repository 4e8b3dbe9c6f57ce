import { createHmac, randomUUID } from 'node:crypto';
import { request } from 'node:http';

const DEADLINE_MS = 10_000;

export interface Delivery {
  readonly guid: string;
  readonly event: string;
  readonly payload: unknown;
  /** Null when the App was not reached, or did not answer within ten seconds. */
  readonly status: number | null;
  /** Sends the same bytes under the same guid, to wherever deliveries go now. */
  redeliver(): Promise<Delivery>;
}

/** An entry of the history that the API shows. */
export interface Attempt {
  readonly id: bigint;
  readonly delivery: Delivery;
  readonly sentAtMs: number;
  readonly isRedelivery: boolean;
}

/** Like GitHub, it never repeats a failed delivery by itself. */
export class Webhooks {
  url: string | undefined;
  readonly finished: Delivery[] = [];
  /** Those that have ended, in that order. */
  readonly history: Attempt[] = [];
  /** Too large for a number to tell neighbours apart, as GitHub's are. */
  #lastId = 3n * 2n ** 60n;
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly secret: string,
    private readonly nowMs: () => number,
  ) {}

  /** A delivery that has not been sent, as if it were late or lost. */
  prepare(event: string, payload: unknown, guid: string = randomUUID()): Delivery {
    const body = JSON.stringify(payload);
    let timesSent = 0;
    const send = async (): Promise<Delivery> => {
      const attempt = { id: ++this.#lastId, sentAtMs: this.nowMs(), isRedelivery: timesSent++ > 0 };
      const delivery = { ...unsent, status: await this.#post(event, guid, body) };
      this.finished.push(delivery);
      this.history.push({ ...attempt, delivery });
      return delivery;
    };
    const unsent: Delivery = { guid, event, payload, status: null, redeliver: () => this.#track(send()) };
    return unsent;
  }

  deliver(event: string, payload: unknown, guid?: string): Promise<Delivery> {
    return this.prepare(event, payload, guid).redeliver();
  }

  /** One delivery can bring about another, so this waits until none is left. */
  async settled(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  #track(sending: Promise<Delivery>): Promise<Delivery> {
    const tracked: Promise<Delivery> = sending.finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  #post(event: string, guid: string, body: string): Promise<number | null> {
    const { url } = this;
    if (!url) return Promise.resolve(null);
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'GitHub-Hookshot/stand-in',
      'x-github-delivery': guid,
      'x-github-event': event,
      'x-hub-signature-256': `sha256=${createHmac('sha256', this.secret).update(body).digest('hex')}`,
    };
    return new Promise((resolve) => {
      // A connection of its own each time: a pooled one may belong to an App that has since restarted.
      request(url, { method: 'POST', headers, agent: false, signal: AbortSignal.timeout(DEADLINE_MS) })
        .on('response', (response) => resolve(response.resume().statusCode ?? null))
        .on('error', () => resolve(null))
        .end(body);
    });
  }
}
