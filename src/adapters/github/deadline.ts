/**
 * Runs `work` under a signal that fires with `signal`, or when time is up. On Node 20, `AbortSignal.any` would leave
 * an entry on the long-lived signal for every call.
 */
export async function withDeadline<T>(
  signal: AbortSignal,
  timeoutMs: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const inner = new AbortController();
  const relay = () => inner.abort(signal.reason);
  const timer = setTimeout(() => inner.abort(new Error('GitHub did not answer in time.')), timeoutMs);
  signal.addEventListener('abort', relay);
  try {
    return await work(inner.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', relay);
  }
}
