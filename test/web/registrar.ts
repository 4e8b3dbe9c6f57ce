import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { whenFileEnds } from '../support/cleanup.js';

const APP = {
  id: 42,
  name: 'Our pilot',
  html_url: 'https://github.example/apps/ours',
  pem: 'key',
  webhook_secret: 's',
};

/** GitHub's side of registering an App from a manifest, for a person who agrees at once. Returns its address. */
export async function startRegistrar(): Promise<string> {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
    const manifest = new URLSearchParams(await text(request)).get('manifest');
    if (pathname === '/app-manifests/granted/conversions') return response.end(JSON.stringify(APP));
    if (pathname !== '/settings/apps/new' || !manifest) return response.writeHead(404).end();
    const location = `${JSON.parse(manifest).redirect_url}?code=granted&state=${searchParams.get('state')}`;
    return response.writeHead(302, { location }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  whenFileEnds(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
