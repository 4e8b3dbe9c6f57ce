import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { PassedOver } from '../../core/research.js';
import { type HostPattern, isPrivateAddress, matchesHost, targetOf } from '../network/hosts.js';
import type { InstallProxyOptions } from '../network/options.js';
import { failureCode, type Outbound, openOutbound } from '../network/outbound.js';
import { Refusal, type Rule, resolveName } from '../network/rule.js';

const MAX_MEGABYTES = 5;
const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Its message never holds the address that was asked for, which may carry a key. */
export class Unavailable extends Refusal {
  constructor(
    readonly code: PassedOver['code'],
    reason: string,
  ) {
    super(reason);
  }
}

export interface Route {
  network: InstallProxyOptions;
  /** The hosts that may have a private address. */
  privateHosts: readonly HostPattern[];
  /** For a whole visit, redirects included. */
  timeoutMs: number;
}

/** The connection is made to the very addresses that were checked, so a name cannot change its answer in between. */
function publicOnly({ network, privateHosts }: Route): Rule {
  return async ({ host, port }, { isDirect }) => {
    const addresses = isIP(host) ? [host] : await (network.resolve ?? resolveName)(host).catch(() => []);
    const isAllowed = (name: string) =>
      privateHosts.some((one) => matchesHost(one, name) && (one.port ?? port) === port);
    if (addresses.length === 0 && (isDirect || !(host.includes('.') || isAllowed(host))))
      throw new Unavailable('unreachable', 'its name could not be resolved');
    if (!isAllowed(host) && addresses.some((address) => isPrivateAddress(address) && !isAllowed(address)))
      throw new Unavailable('private_address', 'it has a private address, and is not in PATCHPILOT_PRIVATE_DOCS_HOSTS');
    return addresses;
  };
}

async function get(outbound: Outbound, url: URL): Promise<IncomingMessage> {
  const target = targetOf(url);
  if (!target) throw new Unavailable('unreachable', 'its host name is not valid');
  const scheme = url.protocol === 'https:' ? 'https' : 'http';
  const proxy = scheme === 'http' ? outbound.upstreamFor(target, scheme) : null;
  const socket = await outbound.connect(target, scheme);
  const headers = {
    host: url.host,
    'user-agent': 'PatchPilot',
    accept: 'text/html, text/*;q=0.9, */*;q=0.1',
    'accept-language': 'en',
    'accept-encoding': 'gzip, br',
    ...(proxy?.authorization && { 'proxy-authorization': proxy.authorization }),
  };
  const path = `${proxy ? url.origin : ''}${url.pathname}${url.search}`;
  const asking = request({ path, headers, createConnection: () => socket });
  asking.on('error', () => {}).end();
  const [response] = (await once(asking, 'response')) as [IncomingMessage];
  return response.on('error', () => {});
}

/** The limit holds for the bytes as they are once decompressed. */
export async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const tooLarge = new Unavailable('too_large', `it is larger than ${MAX_MEGABYTES} MB`);
  const maxBytes = MAX_MEGABYTES * 2 ** 20;
  if (Number(response.headers['content-length']) > maxBytes) throw tooLarge;
  const decoder = DECODERS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
  const stream: Readable = decoder ? pipeline(response, decoder(), () => {}) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Lends `work` a way to make requests, and closes every connection when it ends or its time is up. */
export async function visit<Result>(
  route: Route,
  signal: AbortSignal,
  work: (get: (url: URL) => Promise<IncomingMessage>) => Promise<Result>,
): Promise<Result | Unavailable> {
  if (route.network.fault) throw route.network.fault;
  signal.throwIfAborted();
  const outbound = openOutbound(route.network, publicOnly(route));
  let interrupt = () => {};
  const interrupted = new Promise<never>((_, reject) => {
    interrupt = () => reject(new Unavailable('too_slow', `it took more than ${route.timeoutMs / 1000} seconds`));
  });
  const timer = setTimeout(interrupt, route.timeoutMs);
  signal.addEventListener('abort', interrupt);
  try {
    return await Promise.race([work((url) => get(outbound, url)), interrupted]);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Unavailable) return error;
    const reason = error instanceof Refusal ? error.message : `the request failed with ${failureCode(error)}`;
    return new Unavailable('unreachable', reason);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', interrupt);
    outbound.close();
  }
}
