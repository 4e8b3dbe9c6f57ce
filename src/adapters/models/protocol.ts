import { createHash } from 'node:crypto';
import type { ModelReply, ModelRequest } from '../../core/ports/model.js';
import type { Provider } from './providers.js';

export interface Endpoint {
  provider: Provider;
  model: string;
  baseUrl: string;
  /** Empty for a server that needs none. */
  apiKeys: readonly string[];
  /** How long a reply may make no progress. */
  silenceMs: number;
}

/** One try at one call. */
export interface Try {
  apiKey: string | undefined;
  signal: AbortSignal;
  /** To be called when more of the reply has come. A ping is no part of the reply. */
  onProgress(): void;
}

/** It may throw anything, and gives a count of 0 for tokens that the server did not report. */
export type Exchange = (request: ModelRequest, attempt: Try) => Promise<ModelReply>;

export type Protocol = (endpoint: Endpoint) => Exchange;

/** Stands in for a message with nothing in it, which many servers refuse. */
export const EMPTY_TEXT = '(empty)';

/** The same for every request of a conversation, since that only grows at its end. */
export function conversationId({ system, messages }: ModelRequest): string {
  return createHash('sha256')
    .update(JSON.stringify([system, messages[0]]))
    .digest('hex')
    .slice(0, 32);
}

/** What a server reads of a request, for a guess at its size. */
export function contentOf({ system, tools, messages }: ModelRequest): unknown {
  return [system, tools, messages.map((message) => (message.role === 'assistant' ? message.reply.raw : message.text))];
}

/** An error that came in the body of a 200. Like the SDKs' own errors, it keeps the server's account in `error`. */
export class ErrorInReply extends Error {
  override readonly name = 'ErrorInReply';
  constructor(readonly error: unknown) {
    super(JSON.stringify(error));
  }
}

/** A fault that no server reported, because it is we who noticed it. */
export class NoticedFault extends Error {
  override readonly name = 'NoticedFault';
  constructor(readonly kind: 'stalled' | 'unreachable' | 'context_too_small' | 'context_too_long') {
    super(kind);
  }
}
