import { text as readText } from 'node:stream/consumers';
import OpenAI, { APIError, type APIPromise } from 'openai';
import { _iterSSEMessages } from 'openai/core/streaming';
import { z } from 'zod';
import type { Image } from '../../core/task.js';
import { type Endpoint, ErrorInReply } from './protocol.js';
import { sdkClient } from './sdk-client.js';

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, but some servers send an array or a bare `message`. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: errorIn(body) ?? body }, text, headers);
  }
}

export function openaiClient(endpoint: Endpoint, apiKey: string | undefined): OpenAI {
  return sdkClient(Client, endpoint, apiKey);
}

/** Marks the end of a stream of chat completions. */
export const DONE = Symbol('done');

type Body = { kind: 'whole'; json: unknown } | { kind: 'stream'; events: AsyncIterable<unknown> };

/** Whether the server refused the request in words that match. */
export function isRefusalOf(words: RegExp, error: unknown): boolean {
  const isRefusal = error instanceof APIError && [400, 422, 500, 501].includes(error.status);
  return isRefusal && words.test(JSON.stringify(error.error) + error.message);
}

/**
 * Sends a request in the first of `forms` that the server takes, and remembers which that was. They are the ways of
 * asking for a stream, from the fullest to none at all.
 */
export function streamingIn<Form>(...forms: [Form, ...Form[]]) {
  let first = 0;
  return async (send: (form: Form) => APIPromise<unknown>): Promise<Body> => {
    for (let place = first; ; place++) {
      try {
        const response = await send(forms[place] as Form).asResponse();
        first = place;
        return await readBody(response);
      } catch (error) {
        if (place === forms.length - 1 || !isRefusalOf(/(?<![a-z])stream|include_usage/i, error)) throw error;
      }
    }
  };
}

/** Goes by the body itself: servers answer a streamed request with plain JSON, and give either any content type. */
async function readBody(response: Response): Promise<Body> {
  const [start, body] = (response.body ?? new Blob([]).stream()).tee();
  // A comment, or one of the fields data, event, id and retry.
  if (/[:deir]/.test(await firstCharacter(start))) return { kind: 'stream', events: eventsOf(new Response(body)) };
  return { kind: 'whole', json: unlessError(JSON.parse(await readText(body))) };
}

async function firstCharacter(stream: ReadableStream<Uint8Array>): Promise<string> {
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const [character] = decoder.decode(read.value, { stream: true }).trimStart();
    if (!character) continue;
    // This settles only when the other branch ends, and that one reports any failure.
    reader.cancel().catch(() => {});
    return character;
  }
  return '';
}

/** The SDK's own stream hides whether the end was reached, and fails on a ping with no data. */
async function* eventsOf(response: Response): AsyncIterable<unknown> {
  for await (const { event, data } of _iterSSEMessages(response, new AbortController())) {
    if (data.startsWith('[DONE]')) yield DONE;
    else if (event === 'error') throw new ErrorInReply(unlessError(JSON.parse(data)));
    else if (event !== 'ping' && data.trim()) yield unlessError(JSON.parse(data));
  }
}

export function unlessError(json: unknown): unknown {
  const error = errorIn(json);
  if (error) throw new ErrorInReply(error);
  return json;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** The details of the input tokens, which both protocols give in one form. */
export const cacheUsageSchema = z
  .object({ cached_tokens: z.number().catch(0), cache_write_tokens: z.number().catch(0) })
  .transform((details) => ({ cacheReadTokens: details.cached_tokens, cacheWriteTokens: details.cache_write_tokens }))
  .optional()
  .catch(undefined);

const errorBodySchema = z.object({ error: z.unknown() });

function errorIn(body: unknown): unknown {
  return errorBodySchema.safeParse(Array.isArray(body) ? body[0] : body).data?.error;
}
