import { createHash } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { Refusal, type Reply } from './http.js';

export interface Fault {
  readonly method?: string;
  /** Tried against the decoded path, without its query. */
  readonly path: RegExp;
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** By default, a GitHub error that names the status. */
  readonly body?: unknown;
  /** How many requests it hits: one by default, or `Infinity`. */
  readonly times?: number;
  /** The request takes effect, and only its reply is lost. */
  readonly afterActing?: boolean;
}

export interface RandomFaults {
  /** The same seed gives the same series of faults. */
  readonly seed: number;
  /** Of all API calls, from 0 to 1. Git's requests and downloads are spared. */
  readonly share: number;
}

const RANDOM_KINDS: readonly Omit<Fault, 'path'>[] = [
  { status: 500 },
  { status: 502 },
  { status: 503 },
  { status: 500, afterActing: true },
  { status: 502, afterActing: true },
  { status: 504, afterActing: true },
  { status: 429, headers: { 'retry-after': '0' } },
  { status: 429, headers: { 'retry-after': '1' } },
];

export class Faults {
  #random: (RandomFaults & { draws: number }) | undefined;
  readonly #planned: { fault: Fault; timesLeft: number }[] = [];

  /** Returns a function that lifts the fault. */
  add(fault: Fault): () => void {
    const plan = { fault, timesLeft: fault.times ?? 1 };
    this.#planned.push(plan);
    return () => {
      plan.timesLeft = 0;
    };
  }

  /** Returns a function that ends them. */
  addRandom(faults: RandomFaults): () => void {
    this.#random = { ...faults, draws: 0 };
    return () => {
      this.#random = undefined;
    };
  }

  draw(): Fault | undefined {
    const random = this.#random;
    if (!random) return undefined;
    const dice = createHash('sha256')
      .update(`${random.seed}:${random.draws++}`)
      .digest();
    const kind = RANDOM_KINDS[dice.readUInt8(4) % RANDOM_KINDS.length];
    return kind && dice.readUInt32BE(0) / 2 ** 32 < random.share ? { path: /./, ...kind } : undefined;
  }

  /** Uses up one turn of the oldest fault that matches. */
  take(method: string, path: string): Fault | undefined {
    const plan = this.#planned.find(
      ({ fault, timesLeft }) =>
        timesLeft > 0 && (fault.method ?? method).toUpperCase() === method && path.search(fault.path) >= 0,
    );
    if (plan) plan.timesLeft -= 1;
    return plan?.fault;
  }
}

export function faultReply({ status, headers, body }: Fault): Reply {
  return { status, headers, body: body ?? new Refusal(status, STATUS_CODES[status] ?? 'Error').reply.body };
}
