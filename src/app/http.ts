import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import { type ErrorCode, PatchPilotError } from '../core/errors.js';
import { decodeText } from '../core/text.js';
import { LimitReached } from '../runtime/access/rate-limit.js';

/** An answer that HTTP has a status for, and the rest of PatchPilot has no code for. */
export class Refusal extends Error {
  constructor(
    readonly status: keyof typeof CODES,
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

const CODES = {
  400: 'usage',
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  409: 'conflict',
  413: 'too_large',
  429: 'limit_reached',
  500: 'internal',
} as const;

const STATUSES: Partial<Record<ErrorCode, number>> = {
  usage: 400,
  config_invalid: 400,
  patch_invalid: 400,
  repository_empty: 400,
  source_failed: 400,
  github_failed: 502,
  sandbox_unavailable: 503,
};

export const headersFor = (type: string) => ({ 'content-type': type, 'cache-control': 'no-store' });

export function reply(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, headersFor('text/plain')).end(`${text}\n`);
}

export function replyJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, headersFor('application/json')).end(`${JSON.stringify(body)}\n`);
}

export function replyProblem(response: ServerResponse, error: Refusal | PatchPilotError): void {
  const { message, remedy } = error;
  const send = (status: number, code: string) => replyJson(response, status, { error: { code, message, remedy } });
  if (error instanceof LimitReached) {
    response.setHeader('retry-after', error.waitSeconds);
    send(429, CODES[429]);
  } else if (error instanceof PatchPilotError) {
    send(STATUSES[error.code] ?? 500, error.code);
  } else {
    if (error.status === 401) response.setHeader('www-authenticate', 'Bearer');
    send(error.status, CODES[error.status]);
  }
}

/** Node discards the rest of a body that is refused, so that the client gets to read why. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = () => new Refusal(413, `This request may hold ${maxBytes / 1024} KB at most.`, 'Send less.');
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) break;
    chunks.push(chunk);
  }
  if (size <= maxBytes) return Buffer.concat(chunks);
  request.resume();
  throw tooLarge();
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const text = decodeText(await readBody(request, maxBytes));
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    // The parser's own message quotes the body, which may hold a key.
    throw new Refusal(400, 'The body is not JSON.', 'Send an object, as /api/openapi.json describes it.');
  }
}

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new Refusal(400, `${faults.join('. ').slice(0, 1000)}.`, 'Correct that, and send it again.');
}
