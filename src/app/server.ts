import { once, setMaxListeners } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, PatchPilotError } from '../core/errors.js';
import { ensureWebToken } from '../runtime/access/web-token.js';
import { promptly } from '../runtime/service/health.js';
import { announceServer } from '../runtime/service/operations.js';
import { Teardown } from '../runtime/service/teardown.js';
import type { Services } from '../runtime/services.js';
import { readAddress } from '../runtime/settings/app-settings.js';
import { openBackend, type ServerOptions } from './backend.js';
import { answer } from './router.js';
import type { Backend } from './routes/route.js';
import { WEBHOOK_PATH } from './routes/service.js';

/** How long a stop waits for requests that are under way. */
const DRAIN_MS = 5000;
const LOOPBACK_FOR: Partial<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export interface RunningServer {
  /** Of the workspace, from this machine. */
  url: string;
  /** The same, with the token. */
  signInUrl: string;
  webhookUrl: string;
  /** The App's jobs that wait or are under way. */
  backlog(): Promise<number>;
  stop(): Promise<void>;
}

/** Serves the workspace, and the App if there is one. */
export function startServer(services: Services, options: ServerOptions): Promise<RunningServer> {
  return Teardown.around(async (teardown) => {
    const { settings } = services;
    const { host, port } = readAddress(settings.env);
    const token = await ensureWebToken(settings);

    // It closes last, so that probes get an answer while jobs are handed back.
    const server = createServer();
    teardown.add(() => server.close().closeAllConnections());
    const { backend, database, backlog, work } = await openBackend(services, { ...options, token }, teardown);
    const drain = answerRequests(server, backend);
    const bound = await listen(server, host, port);
    if (database.kind === 'embedded')
      teardown.add(
        await announceServer(settings.home, urlOf(LOOPBACK_FOR[bound.address] ?? bound.address, bound.port)),
      );
    teardown.add(drain);

    await work();
    const url = urlOf(LOOPBACK_FOR[host] ?? host, bound.port);
    const signInUrl = `${url}/#token=${encodeURIComponent(token)}`;
    return { url, signInUrl, webhookUrl: `${urlOf(host, bound.port)}${WEBHOOK_PATH}`, backlog };
  });
}

/** Returns a function that turns new requests away, and waits a moment for those under way. */
function answerRequests(server: Server, parts: Omit<Backend, 'stopping'>): () => Promise<unknown> {
  const stopping = new AbortController();
  // Each page that follows a run listens.
  setMaxListeners(0, stopping.signal);
  const backend = { ...parts, stopping: stopping.signal };
  const underWay = new Map<Promise<unknown>, () => void>();
  server.on('request', (request, response) => {
    const answering: Promise<unknown> = answer(backend, request, response).finally(() => underWay.delete(answering));
    underWay.set(answering, () => response.destroy());
  });
  return async () => {
    stopping.abort();
    await promptly(Promise.all(underWay.keys()), DRAIN_MS);
    for (const cutOff of underWay.values()) cutOff();
  };
}

const urlOf = (host: string, port: number) => `http://${host.includes(':') ? `[${host}]` : host}:${port}`;

async function listen(server: Server, host: string, port: number): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), 'listening');
    return server.address() as AddressInfo;
  } catch (cause) {
    throw new PatchPilotError(
      'config_invalid',
      `The server cannot listen: ${messageOf(cause)}.`,
      'Set PORT or HOST to an address that is free.',
      { cause },
    );
  }
}
