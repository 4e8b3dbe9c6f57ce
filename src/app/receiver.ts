import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { createNodeMiddleware, Probot } from 'probot';
import type { Metrics } from '../runtime/service/metrics.js';
import type { AppSettings } from '../runtime/settings/app-settings.js';
import { reply } from './http.js';
import type { Backend } from './routes/route.js';
import { WEBHOOK_PATH } from './routes/service.js';

/** GitHub sends nothing larger, and Probot would buffer any size before it checks the signature. */
const MAX_PAYLOAD_BYTES = 25 * 1024 * 1024;

/** Probot checks each webhook's signature, and passes it to whatever `listen` has registered. */
export async function webhookReceiver(
  { app, log, metrics }: { app: AppSettings; log: Logger; metrics: Metrics },
  listen: (probot: Probot) => void,
): Promise<Backend['receiveWebhook']> {
  const probot = new Probot({
    appId: app.appId,
    privateKey: app.privateKey,
    secret: app.webhookSecret,
    baseUrl: app.apiUrl,
    log,
  });
  const middleware = await createNodeMiddleware(listen, { probot, webhooksPath: WEBHOOK_PATH });

  async function receive(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (Number(request.headers['content-length']) > MAX_PAYLOAD_BYTES)
      return reply(response, 413, 'A webhook holds 25 MB at most.');
    if (!request.headers['content-length']) capBody(request);
    request.url = WEBHOOK_PATH;
    return middleware(request, response);
  }

  return async (request, response) => {
    const start = performance.now();
    await receive(request, response);
    metrics.noteWebhook(response.statusCode, (performance.now() - start) / 1000);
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
