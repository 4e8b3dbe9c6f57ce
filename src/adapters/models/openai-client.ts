import OpenAI, { type APIError, type APIPromise } from 'openai';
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

export function openaiClient(endpoint: Endpoint): OpenAI {
  return sdkClient(Client, endpoint);
}

/** The reply's JSON, whatever its content type claims. The SDK's own parsing takes the shape on trust. */
export async function readReply<Reply>(call: APIPromise<unknown>, schema: z.ZodType<Reply>): Promise<Reply> {
  const response = await call.asResponse();
  const body: unknown = JSON.parse(await response.text());
  const error = errorIn(body);
  if (error) throw new ErrorInReply(error);
  return schema.parse(body);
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
