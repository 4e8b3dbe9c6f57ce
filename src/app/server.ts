import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import { messageOf, PatchPilotError } from '../core/errors.js';
import { type AppSettings, readAddress } from '../runtime/app-settings.js';
import { isAnswering, promptly } from '../runtime/health.js';
import { createMetrics } from '../runtime/metrics.js';
import { recoverMissedWebhooks } from '../runtime/missed-webhooks.js';
import { announceServer, operationsOn } from '../runtime/operations.js';
import { openProcess } from '../runtime/process.js';
import { readScope } from '../runtime/scope.js';
import type { Services } from '../runtime/services.js';
import { Teardown } from '../runtime/teardown.js';
import { ensureWebToken, webTokenFile } from '../runtime/web-token.js';
import type { Service } from '../runtime/worker.js';
import { webhookReceiver } from './receiver.js';
import { type Backend, route, WEBHOOK_PATH } from './routes.js';
import { listenForTriggers } from './webhooks.js';

/** How long a stop waits for requests that are under way. */
const DRAIN_MS = 5000;
const LOOPBACK_FOR: Partial<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export interface RunningApp extends Pick<Service, 'backlog' | 'stop'> {
  webhookUrl: string;
}

export function startApp(services: Services, app: AppSettings): Promise<RunningApp> {
  return Teardown.around(async (teardown) => {
    const { log, settings } = services;
    const { env, home } = settings;
    const { host, port } = readAddress(env);
    const scope = readScope(env);
    const token = await ensureWebToken(settings);
    if (!env.PATCHPILOT_WEB_TOKEN) log.info(`The token for /metrics and the API is in ${webTokenFile(home)}.`);

    // It closes last, so that probes get an answer while jobs are handed back.
    const server = createServer();
    teardown.add(() => server.close().closeAllConnections());
    const { database, add, backlog, work, isStored } = await openProcess(services, app, teardown);
    const metrics = createMetrics(database);
    const drain = answerRequests(server, log, {
      token,
      home,
      metrics,
      operations: operationsOn(database),
      isDatabaseAnswering: () => isAnswering(database),
      receiveWebhook: await webhookReceiver({ app, log, metrics }, (probot) => listenForTriggers(probot, add, scope)),
    });
    const bound = await listen(server, host, port);
    if (database.kind === 'embedded')
      teardown.add(await announceServer(home, urlOf(LOOPBACK_FOR[bound.address] ?? bound.address, bound.port)));
    teardown.add(drain);

    await work();
    teardown.loop((signal) => recoverMissedWebhooks({ app, log, signal, isStored }));
    return { webhookUrl: `${urlOf(host, bound.port)}${WEBHOOK_PATH}`, backlog };
  });
}

/** Returns a function that turns new requests away, and waits a moment for those under way. */
function answerRequests(server: Server, log: Logger, parts: Omit<Backend, 'isStopping'>): () => Promise<unknown> {
  let isStopping = false;
  const backend = { ...parts, isStopping: () => isStopping };
  const underWay = new Map<Promise<unknown>, () => void>();
  server.on('request', (request, response) => {
    const answer: Promise<unknown> = route(backend, request, response)
      .catch((err) => {
        log.error({ err }, 'A request failed.');
        response.destroy();
      })
      .finally(() => underWay.delete(answer));
    underWay.set(answer, () => response.destroy());
  });
  return async () => {
    isStopping = true;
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
    throw cannotListen(cause);
  }
}

export function cannotListen(cause: unknown): PatchPilotError {
  return new PatchPilotError(
    'config_invalid',
    `The server cannot listen: ${messageOf(cause)}.`,
    'Set PORT or HOST to an address that is free.',
    { cause },
  );
}
