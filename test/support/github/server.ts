import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { credentialOf } from './auth.js';
import { findViolations } from './contract.js';
import type { Description } from './description.js';
import { Faults, faultReply } from './faults.js';
import { decode, Refusal, type Reply, type Request, toJson } from './http.js';
import { findService, type Service } from './services.js';
import type { World } from './state.js';

export interface LoggedRequest {
  readonly method: string;
  /** Decoded, without the query or an Enterprise Server's prefix. */
  readonly path: string;
  readonly query: Record<string, string>;
  /** As sent to the API; empty for git. */
  readonly body: string;
  readonly status: number;
  /** The installation token or the App's JWT. */
  readonly token: string | undefined;
}

export class Server {
  readonly faults = new Faults();
  readonly requests: LoggedRequest[] = [];
  /** Departures from GitHub's description, and crashes of the stand-in itself. */
  readonly violations: string[] = [];
  readonly #http = createServer((incoming, response) => void this.#serve(incoming, response));

  constructor(
    private readonly world: World,
    private readonly description: Description | undefined,
  ) {
    // A busy test can outlast any idle limit, and would then write to a connection as it is being closed.
    this.#http.keepAliveTimeout = 0;
  }

  /** Returns the URL. */
  async listen(): Promise<string> {
    await once(this.#http.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.#http.close(() => resolve()).closeAllConnections());
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '/', headers } = incoming;
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return; // The client went away.
    try {
      this.#send(response, this.#exchange({ method, url: new URL(this.world.url + url), headers, body }));
    } catch (error) {
      this.violations.push(`${method} ${url}: the stand-in failed: ${error}`);
      this.#send(response, new Refusal(500, 'Server Error').reply);
    }
  }

  #exchange(received: Request): Reply {
    const { kind, handle, request } = findService(this.world, received);
    const { method, url } = request;
    const path = decode(url.pathname);
    const isApi = kind === 'rest' || kind === 'graphql';
    const answer = () => this.#answer(handle, request);
    const fault = this.faults.take(method, path) ?? (isApi ? this.faults.draw() : undefined);
    if (fault?.afterActing) answer();
    const reply = fault ? faultReply(fault) : answer();

    if (this.description && kind === 'rest') {
      this.violations.push(...findViolations(this.description, request, fault ? undefined : reply));
    }
    const query = Object.fromEntries(url.searchParams);
    const body = isApi ? request.body.toString() : '';
    this.requests.push({ method, path, query, body, status: reply.status, token: credentialOf(request)?.secret });
    return reply;
  }

  #answer(handle: Service['handle'], request: Request): Reply {
    try {
      return handle(this.world, request);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  #send(response: ServerResponse, { status, headers, body }: Reply): void {
    const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
    const type = `${isRaw ? 'text/plain' : 'application/json'}; charset=utf-8`;
    // Octokit corrects the times in its JWT by this date.
    const date = new Date(this.world.wallClock()).toUTCString();
    response.writeHead(status, { date, ...(body !== undefined && { 'content-type': type }), ...headers });
    response.end(isRaw || body === undefined ? body : toJson(body));
  }
}
