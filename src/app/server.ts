import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createNodeMiddleware, Probot } from 'probot';
import { messageOf, PatchPilotError } from '../core/errors.js';
import { type AppSettings, readAddress } from '../runtime/app-settings.js';
import type { Services } from '../runtime/services.js';
import { openService, type Service } from '../runtime/worker.js';
import { listenForTriggers } from './webhooks.js';

const WEBHOOK_PATH = '/api/github/webhooks';
/** GitHub sends nothing larger, and Probot would buffer any size before it checks the signature. */
const MAX_PAYLOAD_BYTES = 25 * 1024 * 1024;

export interface RunningApp extends Pick<Service, 'backlog' | 'stop'> {
  webhookUrl: string;
}

export async function startApp(services: Services, app: AppSettings): Promise<RunningApp> {
  const { log } = services;
  const { host, port } = readAddress(services.settings.env);
  const worker = await openService(services, app);
  await worker.work();
  const probot = new Probot({
    appId: app.appId,
    privateKey: app.privateKey,
    secret: app.webhookSecret,
    baseUrl: app.apiUrl,
    log,
  });
  const receiveWebhook = await createNodeMiddleware((it) => listenForTriggers(it, worker.add), {
    probot,
    webhooksPath: WEBHOOK_PATH,
  });

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const reply = (status: number, text: string) =>
      response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
    const path = request.url?.split('?')[0];
    if (path === '/healthz') return reply(200, 'ok');
    if (path === '/readyz')
      return worker.backlog().then(
        () => reply(200, 'ok'),
        () => reply(503, 'The database does not answer.'),
      );
    // Probot's set-up page registers the bare address as the App's webhook URL.
    if (path !== WEBHOOK_PATH && !(path === '/' && request.method === 'POST')) return reply(404, 'Not found.');
    if (Number(request.headers['content-length']) > MAX_PAYLOAD_BYTES)
      return reply(413, 'A webhook holds 25 MB at most.');
    if (!request.headers['content-length']) capBody(request);
    request.url = WEBHOOK_PATH;
    return receiveWebhook(request, response);
  }

  const server = createServer((request, response) => {
    route(request, response).catch((err) => {
      log.error({ err }, 'A request failed.');
      response.destroy();
    });
  });
  await listen(server, host, port).catch(async (error) => {
    await worker.stop();
    throw error;
  });
  return {
    webhookUrl: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}${WEBHOOK_PATH}`,
    backlog: worker.backlog,
    async stop() {
      const impatience = setTimeout(() => server.closeAllConnections(), 5000);
      await once(server.close(), 'close');
      clearTimeout(impatience);
      await worker.stop();
    },
  };
}

/** For a body of unstated length. `prependListener` counts without starting the flow before Probot reads. */
function capBody(request: IncomingMessage): void {
  let size = 0;
  request.prependListener('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_PAYLOAD_BYTES) request.destroy(new Error('The body is too large.'));
  });
}

async function listen(server: Server, host: string, port: number): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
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
