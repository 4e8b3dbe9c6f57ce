import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { RunView } from '../../src/app/contract/run-view.js';
import type { RunPage } from '../../src/app/contract/runs.js';
import type { Problem } from '../../src/app/contract/session.js';

export const DESCRIPTION = JSON.parse(readFileSync(new URL('../../schema/openapi.json', import.meta.url), 'utf8'));
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(DESCRIPTION, 'api');

type Headers = Record<string, string>;

/** Fails the test if a JSON reply is not as the description in the repository says. */
function expectAsDescribed(method: string, url: string, status: number, body: unknown): void {
  const fits = (path: string) => new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}(\\?|$)`).test(url);
  const path = Object.keys(DESCRIPTION.paths).find(fits) ?? '';
  const operation = `paths/${encodeURIComponent(path.replaceAll('/', '~1'))}/${method.toLowerCase()}`;
  const pointer =
    status < 400 ? `${operation}/responses/${status}/content/application~1json/schema` : 'components/schemas/Problem';
  expect(ajv.validate(`api#/${pointer}`, body) || ajv.errorsText()).toBe(true);
}

/** Keeps cookies, as a browser does. Not by `fetch`, which lets nobody set `Host`. */
export function clientOf(url: string, usual: Headers = {}) {
  const cookies = new Map<string, string>();
  const cookie = () => [...cookies].map((pair) => pair.join('=')).join('; ');

  async function send(route: string, body?: unknown, headers: Headers = {}): Promise<IncomingMessage> {
    const [method, path] = route.split(' ');
    const sent = request(url, { method, path, agent: false, headers: { cookie: cookie(), ...usual, ...headers } });
    // A refusal may come before all is sent.
    sent.on('error', () => {}).end(body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    for (const line of response.headers['set-cookie'] ?? []) {
      const [name = '', value = ''] = line.split(/[=;]/);
      cookies.set(name, value);
    }
    return response;
  }

  async function ask<Body = Problem>(route: string, body?: unknown, headers?: Headers) {
    const response = await send(route, body, headers);
    const { statusCode: status = 0 } = response;
    const bytes = await buffer(response);
    const json = response.headers['content-type'] === 'application/json' ? JSON.parse(String(bytes)) : undefined;
    const [method = '', path = ''] = route.split(' ');
    if (json) expectAsDescribed(method, path, status, json);
    return { status, headers: response.headers, bytes, text: String(bytes), json: json as Body };
  }

  const view = async (id: string) => (await ask<RunView>(`GET /api/runs/${id}`)).json;
  return {
    send,
    ask,
    cookie,
    view,
    list: async (query = '') => (await ask<RunPage>(`GET /api/runs?${query}`)).json,
    /** Starts, retries, resumes or stops a run, and returns the id to watch. */
    async act(path: string, body: unknown = {}): Promise<string> {
      const { json } = await ask<{ id: string }>(`POST ${path}`, body);
      expect(json).toEqual({ id: expect.any(String) });
      return json.id;
    },
    async ended(id: string): Promise<RunView> {
      await ask(`GET /api/runs/${id}/events`);
      return view(id);
    },
  };
}

export type Client = ReturnType<typeof clientOf>;

export const operatorOf = ({ url, token }: { url: string; token: string }) =>
  clientOf(url, { authorization: `Bearer ${token}` });

/** The events of a stream, each as `name id` or `name status`. */
export function framesIn(text: string): string[] {
  return [...text.matchAll(/(?:id: (\d+)\n)?event: (\w+)\ndata: (.*)\n\n/g)].map(
    ([, id, name, data = '']) => `${name} ${id ?? JSON.parse(data).status}`,
  );
}
