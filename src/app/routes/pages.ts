import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { extname, join } from 'node:path';
import { headersFor, Refusal } from '../http.js';
import type { Exchange, Route } from './route.js';

const MEDIA_TYPES: Partial<Record<string, string>> = {
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
};

/** One file serves every page. It holds no data, and shows the sign-in until the API answers. */
export async function replyPage(response: ServerResponse, status: number, webFolder: string): Promise<void> {
  const html = await readFile(join(webFolder, 'index.html')).catch(() => null);
  if (!html) throw new Refusal(404, "The workspace's page has not been built.", 'Run `npm run build`.');
  response.writeHead(status, headersFor('text/html; charset=utf-8')).end(html);
}

const page = (path: string, summary: string): Route => ({
  method: 'GET',
  path,
  summary,
  access: 'browsers',
  reply: 'text/html',
  answer: ({ response, webFolder }) => replyPage(response, 200, webFolder),
});

export const PAGE_ROUTES: readonly Route[] = [
  page('/', 'The page that lists runs'),
  page('/runs/{id}', "A run's page"),
  page('/new', 'The page that starts a run'),
  page('/sign-in', 'The page that signs in'),
  page('/setup', 'The page that registers the App'),
  {
    method: 'GET',
    path: '/probot',
    summary: 'Leads to /setup, until there is an App',
    access: 'browsers',
    status: 302,
    answer({ response, registration }) {
      if (!registration) throw new Refusal(404, 'This server has its App.', 'Its workspace is at /.');
      response.writeHead(302, { location: '/setup' }).end();
    },
  },
  {
    method: 'GET',
    path: '/assets/{name}',
    summary: "The pages' scripts, styles and pictures",
    access: 'browsers',
    reply: '*/*',
    answer: asset,
  },
];

/** A name holds no slash, and changes with its file's content. */
async function asset({ response, webFolder, params: { name = '' } }: Exchange): Promise<void> {
  const type = MEDIA_TYPES[extname(name)];
  const bytes = type && (await readFile(join(webFolder, 'assets', name)).catch(() => null));
  if (!bytes) throw new Refusal(404, 'There is no such file.', 'Load the page again.');
  response.writeHead(200, { 'content-type': type, 'cache-control': 'max-age=31536000, immutable' }).end(bytes);
}
