import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { PatchPilotError } from '../core/errors.js';
import { METRICS_TYPE, type Metrics } from '../runtime/metrics.js';
import type { Operations } from '../runtime/operations.js';
import { isWebToken } from '../runtime/web-token.js';
import { withSpool } from './spool.js';

export const WEBHOOK_PATH = '/api/github/webhooks';

export interface Backend {
  token: string;
  /** Where large bodies are kept for a moment. */
  home: string;
  operations: Operations;
  metrics: Metrics;
  isStopping(): boolean;
  isDatabaseAnswering(): Promise<boolean>;
  receiveWebhook(request: IncomingMessage, response: ServerResponse): Promise<unknown>;
}

interface Exchange extends Backend {
  request: IncomingMessage;
  response: ServerResponse;
}

interface Route {
  method: 'GET' | 'POST';
  path: string;
  /** Without this, it needs the operator's token. */
  isOpen?: true;
  answer(exchange: Exchange): unknown;
}

const webhook = ({ request, response, receiveWebhook }: Exchange) => receiveWebhook(request, response);

const json = (get: (operations: Operations) => Promise<object>) => async (exchange: Exchange) =>
  replyJson(exchange.response, 200, await get(exchange.operations));

const ROUTES: readonly Route[] = [
  { method: 'GET', path: '/healthz', isOpen: true, answer: ({ response }) => reply(response, 200, 'ok') },
  { method: 'GET', path: '/readyz', isOpen: true, answer: readiness },
  { method: 'POST', path: WEBHOOK_PATH, isOpen: true, answer: webhook },
  // Probot's set-up page registers the bare address as the App's webhook URL.
  { method: 'POST', path: '/', isOpen: true, answer: webhook },
  { method: 'GET', path: '/metrics', answer: scrape },
  { method: 'GET', path: '/api/queue', answer: json((operations) => operations.status()) },
  { method: 'POST', path: '/api/queue/pause', answer: json((operations) => operations.setPaused(true)) },
  { method: 'POST', path: '/api/queue/resume', answer: json((operations) => operations.setPaused(false)) },
  { method: 'GET', path: '/api/backup', answer: backup },
  { method: 'POST', path: '/api/restore', answer: restore },
];

export async function route(backend: Backend, request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const path = request.url?.split('?')[0] ?? '';
  const onPath = ROUTES.filter((it) => it.path === path);
  const found = onPath.find(({ method }) => method === (request.method === 'HEAD' ? 'GET' : request.method));
  // A stranger does not learn which addresses the API has.
  const isGuarded = onPath.length > 0 ? !(found ?? onPath[0])?.isOpen : /^\/api(\/|$)/.test(path);
  if (isGuarded && !isOperator(request, backend.token)) {
    response.setHeader('www-authenticate', 'Bearer');
    return reply(response, 401, 'Send the header "Authorization: Bearer" with the value of PATCHPILOT_WEB_TOKEN.');
  }
  if (!found) return reply(response, 404, 'Not found.');
  if (backend.isStopping() && path !== '/healthz') return reply(response, 503, 'PatchPilot is stopping.');
  try {
    return await found.answer({ ...backend, request, response });
  } catch (error) {
    if (!(error instanceof PatchPilotError) || response.headersSent) throw error;
    const { code, message, remedy } = error;
    return replyJson(response, 500, { error: { code, message, remedy } });
  }
}

function isOperator({ headers }: IncomingMessage, token: string): boolean {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  return given !== undefined && isWebToken(given, token);
}

async function readiness({ response, isDatabaseAnswering }: Exchange): Promise<void> {
  if (await isDatabaseAnswering()) reply(response, 200, 'ok');
  else reply(response, 503, 'The database does not answer.');
}

async function scrape({ response, metrics }: Exchange): Promise<void> {
  const text = await metrics.render();
  response.writeHead(200, headersFor(METRICS_TYPE)).end(text);
}

/** Through a file, as is `restore`, so that a slow client cannot keep the database waiting. */
function backup({ response, operations, home }: Exchange): Promise<void> {
  return withSpool(home, async (writer, reader) => {
    await operations.backup(writer.createWriteStream());
    response.writeHead(200, { ...headersFor('application/gzip'), 'content-length': (await reader.stat()).size });
    await pipeline(reader.createReadStream(), response);
  });
}

function restore({ request, response, operations, home }: Exchange): Promise<void> {
  return withSpool(home, async (writer, reader) => {
    await pipeline(request, writer.createWriteStream());
    replyJson(response, 200, await operations.restore(reader.createReadStream()));
  });
}

const headersFor = (type: string) => ({ 'content-type': type, 'cache-control': 'no-store' });

export function reply(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, headersFor('text/plain')).end(`${text}\n`);
}

function replyJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, headersFor('application/json')).end(`${JSON.stringify(body)}\n`);
}
