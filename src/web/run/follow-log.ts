import type { LogEntry } from '../../app/contract/runs.js';
import { runApi } from '../request.js';

export type Connection = 'connecting' | 'live' | 'lost' | 'ended';

interface Listener {
  onEntries(entries: LogEntry[]): void;
  onConnection(connection: Connection): void;
  /** The run's status may be another now, with or without a new entry. */
  onStatus(): void;
}

/** Entries are handed on in batches: a long log arrives as thousands of messages at once. */
const BATCH_MS = 150;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8000;

/**
 * Follows a run's log from its start until `signal` aborts. It reconnects by itself, because an `EventSource` gives up
 * for good on any HTTP error, such as a proxy's while the server restarts.
 */
export function followLog(id: string, listener: Listener, signal: AbortSignal): void {
  let source: EventSource | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let retryMs = FIRST_RETRY_MS;
  let lastSeq: number | undefined;
  let hasEnded = false;
  const batch: LogEntry[] = [];

  function flush() {
    if (batch.length > 0 && !signal.aborted) listener.onEntries(batch.splice(0));
  }

  function disconnect() {
    source?.close();
    clearTimeout(retry);
  }

  function connect() {
    disconnect();
    if (hasEnded) return;
    source = new EventSource(`${runApi(id)}/events${lastSeq === undefined ? '' : `?after=${lastSeq}`}`);
    source.addEventListener('open', () => {
      retryMs = FIRST_RETRY_MS;
      listener.onConnection('live');
    });
    source.addEventListener('entry', ({ data }) => {
      const entry: LogEntry = JSON.parse(data);
      lastSeq = entry.seq;
      if (batch.push(entry) === 1) setTimeout(flush, BATCH_MS);
    });
    source.addEventListener('status', listener.onStatus);
    source.addEventListener('end', end);
    source.addEventListener('error', tryLater);
  }

  function end() {
    hasEnded = true;
    disconnect();
    flush();
    listener.onConnection('ended');
    listener.onStatus();
  }

  function tryLater() {
    disconnect();
    if (hasEnded) return;
    listener.onConnection('lost');
    // A stream's error does not tell whether the sign-in has lapsed or the run is gone. Asking for the run does.
    listener.onStatus();
    retry = setTimeout(connect, retryMs);
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  }

  // A browser keeps only six connections to a server, so tabs in the background must not hold one each.
  document.addEventListener('visibilitychange', () => (document.hidden ? disconnect() : connect()), { signal });
  addEventListener('offline', tryLater, { signal });
  addEventListener('online', connect, { signal });
  signal.addEventListener('abort', disconnect);
  if (!document.hidden) connect();
}
