import { useCallback, useEffect, useRef, useState } from 'react';
import type { Problem as ProblemBody } from '../app/contract/session.js';

export type Problem = Omit<ProblemBody['error'], 'code'>;

export class Refusal extends Error implements Problem {
  readonly remedy: string;
  constructor(
    { message, remedy }: Problem,
    readonly status?: number,
  ) {
    super(message);
    this.remedy = remedy;
  }
}

export const SESSION = '/api/session';
/** Sent to the window when the server stops accepting the cookie. */
export const SIGNED_OUT = 'patchpilot:signed-out';

const UNREACHABLE = {
  message: 'The server did not answer.',
  remedy: 'Check that PatchPilot is still running, and your connection.',
};

/** Whatever goes wrong, it throws a `Refusal`. */
async function request<Reply>(address: string, init?: RequestInit): Promise<Reply> {
  try {
    const response = await fetch(address, init);
    const { ok, status } = response;
    if (ok) return status === 204 ? (undefined as Reply) : await response.json();
    if (status === 401 && address !== SESSION) dispatchEvent(new Event(SIGNED_OUT));
    // A proxy in between answers in its own words.
    const body: Partial<ProblemBody> | null = await response.json().catch(() => null);
    throw new Refusal(body?.error ?? { ...UNREACHABLE, message: `The server answered with status ${status}.` }, status);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(UNREACHABLE);
  }
}

export const post = <Reply>(address: string, body: object) =>
  request<Reply>(address, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

export const upload = <Reply>(address: string, type: string, body: Blob) =>
  request<Reply>(address, { method: 'POST', headers: { 'content-type': type }, body });

export const remove = (address: string) => request<void>(address, { method: 'DELETE' });

export const runApi = (id: string) => `/api/runs/${encodeURIComponent(id)}`;

export interface Resource<Data> {
  /** The latest answer. It stays while the next is awaited, and when that fails, so that nothing flickers. */
  data: Data | null;
  /** `data` belongs to an earlier address. */
  isStale: boolean;
  problem: Refusal | null;
  reload(): void;
}

/** Reloads that are asked for during a request become one more request, so a slow server is never flooded. */
export function useResource<Data>(address: string, refreshMs?: number): Resource<Data> {
  const [answer, setAnswer] = useState<{ address: string; data: Data } | null>(null);
  const [problem, setProblem] = useState<Refusal | null>(null);
  const load = useRef(() => {});

  useEffect(() => {
    const leaving = new AbortController();
    let wanted = 0;
    async function fetchUntilFresh() {
      while (wanted > 0) {
        const served = wanted;
        const reply = await request<Data>(address, { signal: leaving.signal }).catch((refusal: Refusal) => refusal);
        if (leaving.signal.aborted) return;
        setProblem(reply instanceof Refusal ? reply : null);
        if (!(reply instanceof Refusal)) setAnswer({ address, data: reply });
        wanted -= served;
      }
    }
    load.current = () => {
      if (++wanted === 1) void fetchUntilFresh();
    };
    load.current();
    const timer = refreshMs && setInterval(() => document.hidden || load.current(), refreshMs);
    return () => {
      leaving.abort();
      clearInterval(timer);
    };
  }, [address, refreshMs]);

  const reload = useCallback(() => load.current(), []);
  return { data: answer?.data ?? null, isStale: answer?.address !== address, problem, reload };
}

export interface Action {
  isBusy: boolean;
  problem: Problem | null;
  /** Does nothing while the last one is under way, so a double click starts one run. */
  start(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);
  function start(work: () => Promise<unknown>) {
    if (isBusy) return;
    setBusy(true);
    setProblem(null);
    void work()
      .catch(setProblem)
      .finally(() => setBusy(false));
  }
  return { isBusy, problem, start };
}
