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

export class Faults {
  readonly #planned: { fault: Fault; timesLeft: number }[] = [];

  /** Returns a function that lifts the fault. */
  add(fault: Fault): () => void {
    const plan = { fault, timesLeft: fault.times ?? 1 };
    this.#planned.push(plan);
    return () => {
      plan.timesLeft = 0;
    };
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
