import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { Authority } from './authority.js';
import { guardedOrigin } from './credentials.js';
import { forwarder } from './forward.js';
import { labelOf, parseAuthority, type Target, targetOf } from './hosts.js';
import type { InstallProxyOptions } from './options.js';
import { openOutbound } from './outbound.js';
import type { Passage } from './passage.js';
import { installRule, Refusal } from './rule.js';
import { watched } from './watched.js';

const MAX_CONNECTIONS = 256;
const MAX_HEADER_BYTES = 32 * 1024;
const MAX_REFUSED = 50;
const IDLE_MS = 5 * 60_000;
const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';

/** Ends a connection with a last answer, without waiting for the client to hang up. */
function dismiss(client: Duplex, status: number, text: string): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: text/plain`;
  client.resume().end(`${head}\r\nContent-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`, () => client.destroy());
}

function splice(client: Duplex, remote: Duplex): void {
  client.pipe(remote).pipe(client);
  client.on('close', () => remote.destroy());
  // What the remote end sent last may still be on its way to the client.
  remote.on('close', () => client.end(() => client.destroy()));
}

/** The address that a request is for. Inside a tunnel, only the path is the client's to choose. */
function addressOf({ url = '' }: IncomingMessage, origin: URL | undefined): URL | null {
  if (origin) return url.startsWith('/') ? URL.parse(`${origin.origin}${url}`) : null;
  const address = /^https?:\/\//i.test(url) ? URL.parse(url) : null;
  if (address) address.hostname = address.hostname.replace(/\.$/, '');
  return address;
}

/** Speaks the proxy's protocol on the connections of one command, and records where they went. */
export function serve(
  options: InstallProxyOptions,
  hosts: readonly string[] | null,
  authority: Authority | null,
): Pick<Passage, 'accept' | 'close'> {
  const outbound = openOutbound(options, installRule(options, hosts));
  const forward = forwarder(outbound, options.credentials);
  const connections = new Set<Duplex>();
  /** For the tunnels that end in the worker. */
  const origins = new WeakMap<Duplex, URL>();
  const reached = new Set<string>();
  const refused = new Map<string, Refusal>();
  let underWay = 0;
  let isClosed = false;

  function noteRefusal(target: Target, error: unknown): { status: number; text: string } {
    const refusal = error instanceof Refusal ? error : new Refusal('the request or its answer was not valid HTTP');
    if (refused.size < MAX_REFUSED) refused.set(labelOf(target), refusal);
    return {
      status: refusal.status,
      text: `PatchPilot did not reach ${labelOf(target)}, because ${refusal.message}.\n`,
    };
  }

  async function onRequest(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const url = addressOf(incoming, origins.get(incoming.socket));
    const target = url && targetOf(url);
    if (!target) return void outgoing.writeHead(400, { connection: 'close' }).end();
    try {
      await forward(url, target, incoming, outgoing);
      reached.add(labelOf(target));
    } catch (error) {
      if (incoming.socket.destroyed) return;
      const { status, text } = noteRefusal(target, error);
      outgoing.writeHead(status, { connection: 'close', 'content-type': 'text/plain' }).end(text);
    }
  }

  /** The worker can add a credential only to requests that it can read. */
  function endTunnelHere(client: Duplex, target: Target, origin: URL): void {
    const secureContext = origin.protocol === 'https:' && authority?.contextFor(target.host);
    client.write(ESTABLISHED);
    const inner = secureContext ? new TLSSocket(client as TLSSocket, { isServer: true, secureContext }) : client;
    inner.on('error', () => client.destroy());
    origins.set(inner, origin);
    server.emit('connection', inner);
  }

  async function onConnect({ url = '' }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const target = origins.has(client) ? null : parseAuthority(url);
    if (!target) return dismiss(client, 400, '');
    client.unshift(head);
    const origin = guardedOrigin(options.credentials, target);
    if (origin) return endTunnelHere(client, target, origin);
    try {
      const remote = await outbound.tunnel(target);
      reached.add(labelOf(target));
      if (client.destroyed) return void remote.destroy();
      client.write(ESTABLISHED);
      splice(client, remote);
    } catch (error) {
      const { status, text } = noteRefusal(target, error);
      dismiss(client, status, text);
    }
  }

  /** Counting connections is not enough: a client can queue requests on one, or hang up and leave its request behind. */
  function handle(client: Duplex, work: () => Promise<void>): void {
    if (underWay >= MAX_CONNECTIONS) return void client.destroy();
    underWay += 1;
    work()
      .catch(() => client.destroy())
      .finally(() => {
        underWay -= 1;
      });
  }

  const answering = new WeakSet<Duplex>();
  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES, requireHostHeader: false, keepAliveTimeout: 0 })
    .on('request', (incoming, outgoing) => {
      const client = incoming.socket;
      // No package manager pipelines, and each queued answer would hold a connection of the worker's.
      if (answering.has(client)) return void client.destroy();
      answering.add(client);
      outgoing.on('finish', () => answering.delete(client));
      handle(client, () => onRequest(incoming, outgoing));
    })
    .on('connect', (incoming, client, head) => {
      if (answering.has(client)) return void client.destroy();
      handle(client, () => onConnect(incoming, client, head));
    });

  return {
    accept(connection) {
      const client = watched(connection, options.idleMs ?? IDLE_MS);
      if (isClosed || connections.size >= MAX_CONNECTIONS) return void client.destroy();
      connections.add(client.on('close', () => connections.delete(client)));
      server.emit('connection', client);
    },
    close() {
      isClosed = true;
      outbound.close();
      for (const connection of connections) connection.destroy();
      const lasting = [...refused].filter(([host, { status }]) => status === 403 || !reached.has(host));
      return {
        reached: [...reached].sort(),
        refused: lasting.map(([host, { message }]) => ({ host, reason: message })),
      };
    },
  };
}
