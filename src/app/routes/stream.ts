import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenRun } from '../../runtime/workspace/runs.js';
import { streamQuerySchema } from '../contract/runs.js';
import { headersFor } from '../http.js';
import { logEntries } from '../view/log.js';
import { openRun, runsOf } from './open-run.js';
import { type Exchange, queryOf } from './route.js';

/** The log is asked, and nothing tells: its writer may be a worker elsewhere, or the command line. */
const POLL_MS = 300;
/** Proxies close a connection that carries nothing. */
const HEARTBEAT_MS = 15_000;

const frame = (name: string, data: object, id?: number) =>
  `${id === undefined ? '' : `id: ${id}\n`}event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

export async function streamRun(exchange: Exchange): Promise<void> {
  const { request, response, caller, demo, address, stopping } = exchange;
  const lastId = /^\d{1,9}$/.exec(String(request.headers['last-event-id']))?.[0];
  const after = lastId ? Number(lastId) : queryOf(streamQuerySchema, exchange).after;
  const run = await openRun(exchange);
  const release = caller.role === 'visitor' ? demo?.holdStream(address) : undefined;

  const over = new AbortController();
  const end = () => over.abort();
  response.on('close', end);
  stopping.addEventListener('abort', end);
  response.writeHead(200, { ...headersFor('text/event-stream'), 'x-accel-buffering': 'no' });
  try {
    if (request.method !== 'HEAD' && !response.closed) await follow(exchange, run, after, over.signal);
  } catch (error) {
    if (!over.signal.aborted) throw error;
  } finally {
    stopping.removeEventListener('abort', end);
    release?.();
    response.end();
  }
}

async function follow(exchange: Exchange, first: OpenRun, after: number, signal: AbortSignal): Promise<void> {
  const send = sender(exchange.response, signal);
  let [sent, told] = [after, ''];
  await send('retry: 1000\n\n');
  for (let run: OpenRun | null = first; run; run = await reopen(exchange, first.summary.id)) {
    const { status } = run.summary;
    if (status !== told) await send(frame('status', { status }));
    told = status;
    for (const entry of logEntries(run.events, sent)) {
      await send(frame('entry', entry, entry.seq));
      sent = entry.seq;
    }
    if (status !== 'queued' && status !== 'running') return send(frame('end', { status }));
    await send('');
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** `null` once the run is gone, or its watcher has signed out. */
async function reopen(exchange: Exchange, id: string): Promise<OpenRun | null> {
  const { caller, signIns } = exchange;
  if (caller.role === 'operator' && caller.by === 'cookie' && !(await signIns.has(caller.secret))) return null;
  return runsOf(exchange).open(id);
}

/** Waits for a slow reader. Given nothing, it sends a heartbeat if one is due. */
function sender(response: ServerResponse, signal: AbortSignal) {
  let lastAt = 0;
  return async (text: string): Promise<void> => {
    if (!text && Date.now() - lastAt < HEARTBEAT_MS) return;
    lastAt = Date.now();
    if (!response.write(text || ':\n\n')) await once(response, 'drain', { signal });
  };
}
