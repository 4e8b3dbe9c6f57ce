import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { whenTestEnds } from './cleanup.js';

export const SEARCH_KEY = 'serpapi-key-0123456789abcdef';

export const htmlPage = (title: string, body: string) =>
  `<!doctype html><html><head><title>${title}</title></head><body>${body}</body></html>`;

/** The documentation site of the vendor `acme`, and a stand-in for SerpApi, on one loopback port until the test ends. */
export async function startDocsSite() {
  const routes = new Map<string, RequestListener>();
  const requests: string[] = [];
  const searches: URLSearchParams[] = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://site');
    if (pathname === '/search.json') searches.push(searchParams);
    else requests.push(pathname);
    const route = routes.get(pathname);
    if (route) route(request, response);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  whenTestEnds(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = (path: string) => `http://${host}${path}`;

  function route(path: string, handler: RequestListener): string {
    routes.set(path, handler);
    return url(path);
  }

  function answerSearches(status: number, reply: object): void {
    route('/search.json', (_, response) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply)),
    );
  }

  function finds(...links: string[]): void {
    const results = links.map((link) => ({ link, title: 'A result', snippet: 'A snippet is only a lead.' }));
    const found = links.length > 0 ? { organic_results: results } : { error: 'No results for this query.' };
    answerSearches(200, { search_metadata: { status: 'Success' }, ...found });
  }

  finds();
  return {
    env: {
      PATCHPILOT_VENDOR_DOMAINS: `acme=${url('/')}`,
      PATCHPILOT_PRIVATE_DOCS_HOSTS: host,
      PATCHPILOT_SERPAPI_URL: url('/'),
      SERPAPI_API_KEY: SEARCH_KEY,
    },
    /** The paths that were asked for, searches aside. */
    requests,
    searches,
    url,
    /** Like `page`, it returns the address. */
    route,
    page: (path: string, html: string) =>
      route(path, (_, response) => response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html)),
    finds,
    /** 429 is a spent quota. */
    failsWith: (status: number) => answerSearches(status, { error: `Refused for ${SEARCH_KEY}.` }),
  };
}
