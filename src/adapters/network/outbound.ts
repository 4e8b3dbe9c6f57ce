import { once, setMaxListeners } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { authorityOf, matchesHost, type Target, targetOf } from './hosts.js';
import type { InstallProxyOptions, UpstreamProxy } from './options.js';
import { Refusal, type Rule, resolveName } from './rule.js';

const CONNECT_TIMEOUT_MS = 20_000;
/** An address that does not answer in this time gives way to the host's next one. */
const NEXT_ADDRESS_MS = 3_000;
const MAX_ADDRESSES = 4;

export type Scheme = 'http' | 'https';

/** The worker's side of a passage. Each connection has passed the rule; a failure is a `Refusal`. */
export interface Outbound {
  upstreamFor(target: Target, scheme: Scheme): UpstreamProxy | null;
  /** Carries bytes to the target unchanged. */
  tunnel(target: Target): Promise<Socket>;
  /** For the worker's own requests. With `http` and an upstream proxy, it leads to that proxy. */
  connect(target: Target, scheme: Scheme): Promise<Socket>;
  close(): void;
}

export function upstreamRefusal(status: number | undefined): Refusal {
  const reason = `the upstream proxy (HTTPS_PROXY or HTTP_PROXY) answered ${status}`;
  return new Refusal(reason, status && status < 500 ? 403 : 502);
}

/** Only the code: a message could carry the operator's addresses into a public comment. */
export function failureCode(error: unknown): string {
  const { code } = error as { code?: unknown };
  if (code === 'ABORT_ERR') return 'ETIMEDOUT';
  return typeof code === 'string' ? code : 'no answer';
}

/** Tries the two families in turn, since a machine often has a route for only one. */
function inOrderOfTrial(addresses: readonly string[]): string[] {
  const families = [4, 6].map((family) => addresses.filter((address) => isIP(address) === family));
  return addresses.flatMap((_, rank) => families.flatMap((family) => family[rank] ?? [])).slice(0, MAX_ADDRESSES);
}

export function openOutbound(options: InstallProxyOptions, rule: Rule): Outbound {
  const { upstream, resolve = resolveName, dial = (host, port) => connect({ host, port }) } = options;
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  let secureContext: SecureContext | undefined;

  /** Ties a socket to the passage, and waits until it is ready. */
  async function ready(socket: Socket, event: string, timeoutMs = CONNECT_TIMEOUT_MS): Promise<Socket> {
    const cut = () => socket.destroy(new Error('The passage is closed.'));
    closed.signal.addEventListener('abort', cut);
    socket.on('error', () => {}).on('close', () => closed.signal.removeEventListener('abort', cut));
    await once(socket, event, { signal: AbortSignal.timeout(timeoutMs) }).catch((error) => {
      socket.destroy();
      throw error;
    });
    return socket.setNoDelay();
  }

  async function dialAny(addresses: readonly string[], port: number): Promise<Socket> {
    const candidates = inOrderOfTrial(addresses);
    const failures: unknown[] = [];
    for (const [index, address] of candidates.entries()) {
      closed.signal.throwIfAborted();
      const timeoutMs = index < candidates.length - 1 ? NEXT_ADDRESS_MS : CONNECT_TIMEOUT_MS;
      try {
        return await ready(dial(address, port), 'connect', timeoutMs);
      } catch (error) {
        failures.push(error);
      }
    }
    throw failures[0] ?? new Error('There is no address.');
  }

  function secure(socket: Socket, host: string): Promise<Socket> {
    secureContext ??= createSecureContext({ ca: [...rootCertificates, ...options.certificates] });
    const name = isIP(host) ? {} : { servername: host };
    return ready(connectTls({ socket, host, ...name, secureContext, rejectUnauthorized: true }), 'secureConnect');
  }

  async function dialUpstream(proxy: UpstreamProxy): Promise<Socket> {
    try {
      const url = new URL(proxy.url);
      const { host, port } = targetOf(url) as Target;
      const socket = await dialAny(isIP(host) ? [host] : await resolve(host), port);
      return url.protocol === 'https:' ? await secure(socket, host) : socket;
    } catch (error) {
      throw new Refusal(`the upstream proxy (HTTPS_PROXY or HTTP_PROXY) failed with ${failureCode(error)}`, 502);
    }
  }

  function upstreamFor({ host, port }: Target, scheme: Scheme): UpstreamProxy | null {
    const { bypass } = upstream;
    const isBypassed =
      bypass === 'all' || bypass.some((entry) => matchesHost(entry, host) && (entry.port ?? port) === port);
    return isBypassed ? null : upstream[scheme];
  }

  async function reach(target: Target, proxy: UpstreamProxy | null): Promise<Socket> {
    const addresses = await rule(target, { isDirect: proxy === null });
    return proxy ? dialUpstream(proxy) : dialAny(addresses, target.port);
  }

  async function tunnel(target: Target): Promise<Socket> {
    const proxy = upstreamFor(target, 'https');
    const socket = await reach(target, proxy);
    return proxy ? askForTunnel(socket, proxy, target) : socket;
  }

  const explain = (error: unknown): never => {
    throw error instanceof Refusal ? error : new Refusal(`the connection failed with ${failureCode(error)}`, 502);
  };

  return {
    upstreamFor,
    tunnel: (target) => tunnel(target).catch(explain),
    connect: (target, scheme) =>
      (scheme === 'http'
        ? reach(target, upstreamFor(target, scheme))
        : tunnel(target).then((socket) => secure(socket, target.host))
      ).catch(explain),
    close: () => closed.abort(),
  };
}

/** By name, because a company's proxy decides by name. */
async function askForTunnel(socket: Socket, { authorization }: UpstreamProxy, target: Target): Promise<Socket> {
  const path = authorityOf(target);
  const headers = { host: path, ...(authorization && { 'proxy-authorization': authorization }) };
  const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket });
  asking.on('error', () => {}).end();
  try {
    const answer = await once(asking, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    const [{ statusCode }, , head] = answer as [IncomingMessage, Socket, Buffer];
    if (statusCode !== 200) throw upstreamRefusal(statusCode);
    socket.unshift(head);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
