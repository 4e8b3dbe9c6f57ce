import { Agent, type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { authorizationFor } from './credentials.js';
import type { Target } from './hosts.js';
import type { Credential } from './options.js';
import { failureCode, type Outbound, type Scheme, upstreamRefusal } from './outbound.js';
import { Refusal } from './rule.js';

/** Shorter than servers wait, so that a connection is seldom reused just as they close it. */
const SPARE_CONNECTION_MS = 3_000;

const FOR_ONE_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;
/** With these, a server could take an authorised GET for another method, host or path. */
const REWRITING = /^(forwarded|x-(http-)?method(-override)?|x-forwarded-.*|x-original-.*|x-rewrite-url|x-host)$/;
/** The sandbox could use a session as it would the token. */
const GRANTING = /^(set-cookie|authorization)$/;

function without(headers: IncomingHttpHeaders, ...unwanted: RegExp[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !unwanted.some((kind) => kind.test(name))));
}

function agentFor(outbound: Outbound, scheme: Scheme): Agent {
  return Object.assign(new Agent({ keepAlive: true, timeout: SPARE_CONNECTION_MS }), {
    createConnection({ host, port }: Target, done: (error: unknown, socket?: Socket) => void) {
      outbound.connect({ host, port }, scheme).then((socket) => done(null, socket), done);
    },
  });
}

/** Resolves once the answer has begun, and rejects with a `Refusal` if there is none. Redirects are the client's to follow. */
type Forward = (url: URL, target: Target, incoming: IncomingMessage, outgoing: ServerResponse) => Promise<void>;

/** Repeats a sandbox's requests from the worker, adding the operator's credentials where they apply. */
export function forwarder(outbound: Outbound, credentials: readonly Credential[]): Forward {
  const agents = { http: agentFor(outbound, 'http'), https: agentFor(outbound, 'https') };

  return async (url, target, incoming, outgoing) => {
    const { method = 'GET' } = incoming;
    const scheme = url.protocol === 'https:' ? 'https' : 'http';
    const proxy = scheme === 'http' ? outbound.upstreamFor(target, scheme) : null;
    const authorization = authorizationFor(credentials, method, url);
    const headers = {
      ...without(incoming.headers, FOR_ONE_HOP, ...(authorization ? [REWRITING] : [])),
      host: url.host,
      ...(authorization && { authorization }),
      ...(proxy?.authorization && { 'proxy-authorization': proxy.authorization }),
    };
    const path = `${proxy ? url.origin : ''}${url.pathname}${url.search}`;

    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const asking = request({ ...target, agent: agents[scheme], method, path, headers }, resolve);
      asking.on('error', reject).on('close', () => reject(new Error('The server gave no answer.')));
      outgoing.on('close', () => asking.destroy());
      incoming.pipe(asking);
    }).catch((error) => {
      throw error instanceof Refusal ? error : new Refusal(`the request failed with ${failureCode(error)}`, 502);
    });

    if (proxy && answer.statusCode === 407) throw upstreamRefusal(answer.statusCode);
    const unwanted = [FOR_ONE_HOP, /^transfer-encoding$/, ...(authorization ? [GRANTING] : [])];
    outgoing.writeHead(answer.statusCode ?? 502, without(answer.headers, ...unwanted));
    pipeline(answer, outgoing, () => {});
  };
}
