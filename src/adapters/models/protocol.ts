import type { ModelReply, ModelRequest } from '../../core/ports/model.js';

export interface Endpoint {
  provider: string;
  model: string;
  baseUrl: string;
  apiKey: string | undefined;
  /** Where a person sets the key, for remedies. */
  keySetting: string;
}

/** One try at one call. It may throw anything, and gives a count of 0 for tokens that the server did not report. */
export type Exchange = (request: ModelRequest, signal: AbortSignal) => Promise<ModelReply>;

export type Protocol = (endpoint: Endpoint) => Exchange;

/** Stands in for a message with nothing in it, which many servers refuse. */
export const EMPTY_TEXT = '(empty)';

/** An error that came in the body of a 200. Like the SDKs' own errors, it keeps the server's account in `error`. */
export class ErrorInReply extends Error {
  override readonly name = 'ErrorInReply';
  constructor(readonly error: unknown) {
    super(JSON.stringify(error));
  }
}
