import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type RequestOptions, request } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { SecureContext } from 'node:tls';
import { afterEach } from '@jest/globals';
import type { InstallProxyOptions } from '../../../src/adapters/network/options.js';
import { installProxy } from '../../../src/adapters/network/proxy.js';
import type { Environment } from '../../../src/runtime/settings/environment.js';
import { readNetworkSettings } from '../../../src/runtime/settings/network-settings.js';
import { folderOf } from '../../support/trees.js';

/** From a range kept for documentation. Nothing is ever dialled there. */
export const PUBLIC = '203.0.113.7';

export const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export async function listening(server: Server): Promise<number> {
  server.on('connection', (socket) => cleanups.push(() => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => server.close());
  return (server.address() as AddressInfo).port;
}

/** A web server on loopback that keeps the requests it gets. */
export async function website(answer: RequestListener = (_, response) => response.end('hello'), tls?: SecureContext) {
  const requests: IncomingMessage[] = [];
  const server = tls ? createTlsServer({ SNICallback: (_name, use) => use(null, tls) }) : createServer();
  server.on('request', (incoming) => requests.push(incoming)).on('request', answer);
  return { server, requests, port: await listening(server) };
}

export async function bundleOf(pem: string): Promise<string> {
  return join(await folderOf({ 'bundle.pem': pem }), 'bundle.pem');
}

interface Setup extends Pick<InstallProxyOptions, 'idleMs'> {
  env?: Environment;
  hosts?: string[];
  /** Every name has the address `PUBLIC`, unless this says otherwise. */
  resolve?: (name: string) => string[];
  /** Whatever the proxy dials, it gets this port on loopback. */
  to: number;
}

/** A passage behind a port on loopback. */
export async function passageFor({ env = {}, hosts, resolve = () => [PUBLIC], to, ...options }: Setup) {
  const dialled: string[] = [];
  const passage = await installProxy({
    ...readNetworkSettings(env),
    ...options,
    resolve: async (name) => resolve(name),
    dial(address, port) {
      dialled.push(`${address}:${port}`);
      return connect(to, '127.0.0.1');
    },
  }).open(hosts ?? null);
  cleanups.push(passage.close);
  const port = await listening(createTcpServer({ allowHalfOpen: true }, passage.accept));

  return {
    ...passage,
    port,
    dialled,
    fetch: (path: string, more: Asking = {}) => ask({ host: '127.0.0.1', port, path, agent: false, ...more }),
    async tunnel(path: string) {
      const asking = request({ host: '127.0.0.1', port, method: 'CONNECT', path, agent: false }).end();
      const [{ statusCode }, socket] = (await once(asking, 'connect')) as [IncomingMessage, Socket];
      return { status: statusCode, socket: socket.on('error', () => {}) };
    },
  };
}

type Asking = RequestOptions & { body?: string };

export async function ask({ body, ...options }: Asking) {
  const [answer] = (await once(request(options).end(body), 'response')) as [IncomingMessage];
  return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
}

/** Resolves when the other end hangs up, with what it sent. */
export function heardUntilClosed(socket: Socket): Promise<string> {
  const chunks: Buffer[] = [];
  socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => {});
  return new Promise((resolve) => socket.on('close', () => resolve(Buffer.concat(chunks).toString())));
}
