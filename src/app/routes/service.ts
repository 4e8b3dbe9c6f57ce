import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { METRICS_TYPE } from '../../runtime/service/metrics.js';
import { queueStatusSchema, restoredSchema } from '../contract/service.js';
import { headersFor, reply, replyJson } from '../http.js';
import { withSpool } from '../spool.js';
import { type Exchange, jsonRoute, type Route } from './route.js';

export const WEBHOOK_PATH = '/api/github/webhooks';

const webhookAt = (path: string, summary: string): Route => ({
  method: 'POST',
  path,
  summary,
  access: 'machines',
  body: 'application/json',
  reply: 'text/plain',
  answer: ({ request, response, receiveWebhook }) => receiveWebhook(request, response),
});

const pausing = (word: string, isPaused: boolean, summary: string) =>
  jsonRoute({
    method: 'POST',
    path: `/api/queue/${word}`,
    summary,
    access: 'operator',
    reply: queueStatusSchema,
    answer: ({ operations }) => operations.setPaused(isPaused),
  });

export const SERVICE_ROUTES: readonly Route[] = [
  {
    method: 'GET',
    path: '/healthz',
    summary: 'Whether the process is up',
    access: 'machines',
    reply: 'text/plain',
    answer: ({ response }) => reply(response, 200, 'ok'),
  },
  {
    method: 'GET',
    path: '/readyz',
    summary: 'Whether the database answers; if not, 503',
    access: 'machines',
    reply: 'text/plain',
    answer: readiness,
  },
  webhookAt(WEBHOOK_PATH, 'Take a webhook that GitHub has signed'),
  webhookAt('/', 'The same, for an App that was registered with the bare address'),
  {
    method: 'GET',
    path: '/metrics',
    summary: "Metrics in Prometheus's format",
    access: 'operator',
    reply: 'text/plain',
    answer: scrape,
  },
  jsonRoute({
    method: 'GET',
    path: '/api/queue',
    summary: "Count the App's jobs and workers",
    access: 'operator',
    reply: queueStatusSchema,
    answer: ({ operations }) => operations.status(),
  }),
  pausing('pause', true, "Start no more of the App's runs"),
  pausing('resume', false, "Start the App's runs again"),
  {
    method: 'GET',
    path: '/api/backup',
    summary: 'Back up the database',
    access: 'operator',
    reply: 'application/gzip',
    answer: backup,
  },
  {
    method: 'POST',
    path: '/api/restore',
    summary: 'Fill the empty database from a backup',
    access: 'operator',
    body: 'application/gzip',
    reply: restoredSchema,
    answer: restore,
  },
  jsonRoute({
    method: 'GET',
    path: '/api/openapi.json',
    summary: 'This description',
    access: 'users',
    reply: z.looseObject({}),
    answer: async ({ describeApi }) => ({ ...describeApi() }),
  }),
];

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

function restore({ request, response, operations, workspace, home }: Exchange): Promise<void> {
  return withSpool(home, async (writer, reader) => {
    await pipeline(request, writer.createWriteStream());
    const restored = await operations.restore(reader.createReadStream());
    workspace.listAnew();
    replyJson(response, 200, restored);
  });
}
