import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { z } from 'zod';
import type { SignIns } from '../../runtime/access/sign-ins.js';
import type { PublicDemo } from '../../runtime/public-demo/demo.js';
import type { Metrics } from '../../runtime/service/metrics.js';
import type { Operations } from '../../runtime/service/operations.js';
import type { Registration } from '../../runtime/service/registration.js';
import type { WebSettings } from '../../runtime/settings/web-settings.js';
import type { Workspace } from '../../runtime/workspace/workspace.js';
import { checked, readJson, replyJson } from '../http.js';

const MAX_JSON_BYTES = 2 ** 20;

export interface Backend {
  log: Logger;
  web: WebSettings;
  headers: Record<string, string>;
  signIns: SignIns;
  workspace: Workspace;
  demo: PublicDemo | null;
  /** `null` once there is an App. */
  registration: Registration | null;
  /** The built page. */
  webFolder: string;
  /** Where large bodies are kept for a moment. */
  home: string;
  operations: Operations;
  metrics: Metrics;
  /** Fires when the server begins to stop. */
  stopping: AbortSignal;
  describeApi(): object;
  isDatabaseAnswering(): Promise<boolean>;
  receiveWebhook(request: IncomingMessage, response: ServerResponse): Promise<unknown>;
}

export type Caller =
  | { role: 'operator'; by: 'token' }
  | { role: 'operator' | 'visitor'; by: 'cookie'; secret: string }
  | { role: 'stranger'; by: null };

export interface Exchange extends Backend {
  request: IncomingMessage;
  response: ServerResponse;
  caller: Caller;
  address: string;
  /** The parts of the path that stand in braces in the route's. */
  params: Record<string, string | undefined>;
  search: URLSearchParams;
}

/** JSON by its schema, or anything else by its media type. */
export type Content = z.ZodType | string;

export interface Route {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  summary: string;
  /**
   * `machines` are GitHub and probes, which come by any host name. `browsers` is the sign-in and what it needs.
   * `users` are the operator and the visitors of a public demo.
   */
  access: 'machines' | 'browsers' | 'users' | 'operator';
  query?: z.ZodObject | undefined;
  body?: Content | undefined;
  /** Of success. Without it, 200. */
  status?: number | undefined;
  reply?: Content | undefined;
  answer(exchange: Exchange): unknown;
}

interface JsonRoute<Query extends z.ZodObject, Body extends z.ZodType, Reply extends z.ZodType>
  extends Omit<Route, 'answer'> {
  query?: Query;
  body?: Body;
  reply?: Reply;
  answer(exchange: Exchange & { query: z.output<Query>; body: z.output<Body> }): Promise<z.input<Reply>>;
}

/** A form sends its empty fields too. */
export function queryOf<Query extends z.ZodObject>(schema: Query, { search }: Exchange): z.output<Query> {
  const given = [...search].filter(([, value]) => value !== '');
  return checked(schema, Object.fromEntries(given.map(([name, value]) => [name, value.replaceAll('\0', '\ufffd')])));
}

/** Holds the request and the reply to the schemas that describe them, so that nothing else gets in or out. */
export function jsonRoute<Query extends z.ZodObject, Body extends z.ZodType, Reply extends z.ZodType = z.ZodVoid>(
  route: JsonRoute<Query, Body, Reply>,
): Route {
  return {
    ...route,
    async answer(exchange) {
      const { request, response } = exchange;
      const query = (route.query && queryOf(route.query, exchange)) as z.output<Query>;
      const body = (route.body && checked(route.body, await readJson(request, MAX_JSON_BYTES))) as z.output<Body>;
      const result = await route.answer({ ...exchange, query, body });
      if (route.reply) replyJson(response, route.status ?? 200, route.reply.parse(result));
      else response.writeHead(route.status ?? 200).end();
    },
  };
}
