/** A timer set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Deadline {
  signal: AbortSignal;
  /** Stops the clock while a person thinks, or a registry is waited for: the limit is on the run's own work. */
  pausedFor<T>(waiting: () => Promise<T>): Promise<T>;
  clear(): void;
}

export function startDeadline(limitMs: number): Deadline {
  const controller = new AbortController();
  const start = (ms: number) => ({
    dueAt: Date.now() + ms,
    timer: setTimeout(() => controller.abort(), Math.min(ms, MAX_TIMER_MS)),
  });
  let clock = start(limitMs);
  return {
    signal: controller.signal,
    async pausedFor(waiting) {
      clearTimeout(clock.timer);
      const leftMs = Math.max(0, clock.dueAt - Date.now());
      try {
        return await waiting();
      } finally {
        clock = start(leftMs);
      }
    },
    clear: () => clearTimeout(clock.timer),
  };
}
