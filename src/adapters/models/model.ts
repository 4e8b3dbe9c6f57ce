import { setTimeout as sleep } from 'node:timers/promises';
import { PatchPilotError } from '../../core/errors.js';
import {
  ImagesRefused,
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
  ModelUnusable,
} from '../../core/ports/model.js';
import { estimateTokens } from '../../core/usage.js';
import { diagnose, type Fault, type FaultKind } from './diagnose.js';
import { explain } from './explain.js';
import { EMPTY_TEXT, type Endpoint, type Exchange } from './protocol.js';

const MAX_TRIES = 4;
const FIRST_WAIT_MS = 500;
/** A server that asks for a longer wait is not going to help this run. */
const MAX_WAIT_MS = 60_000;
const LASTING: readonly FaultKind[] = ['wrong_key', 'forbidden', 'no_credit', 'unknown_model', 'not_found'];

/** Adds to a protocol what the port promises of them all: retries, plain errors, and usage that is never zero. */
export function modelOver(exchange: Exchange, endpoint: Endpoint, traits: Pick<Model, 'takesImages' | 'price'>): Model {
  return {
    ...traits,
    name: `${endpoint.provider}/${endpoint.model}`,
    async complete(request, runSignal) {
      // The OpenAI SDK never removes its abort listener, so on the run's own signal they would pile up.
      const signal = AbortSignal.any([runSignal]);
      const messages = request.messages.map(toSendable);
      for (let tries = 1; ; tries++) {
        runSignal.throwIfAborted();
        try {
          return withUsage(await exchange({ ...request, messages }, signal), request);
        } catch (error) {
          runSignal.throwIfAborted();
          const fault = diagnose(error);
          const waitMs = waitBeforeRetry(fault, tries);
          if (waitMs === null) {
            const { message, remedy } = explain(fault, endpoint);
            const Failure = failureFor(fault, request);
            throw new Failure('model_failed', message, remedy, { cause: error });
          }
          await sleep(waitMs, undefined, { signal }).catch(() => runSignal.throwIfAborted());
        }
      }
    },
  };
}

/** `null` when it is time to give up. */
function waitBeforeRetry({ isTransient, retryAfterMs }: Fault, tries: number): number | null {
  const waitMs = retryAfterMs ?? FIRST_WAIT_MS * 2 ** (tries - 1);
  return isTransient && tries < MAX_TRIES && waitMs <= MAX_WAIT_MS ? waitMs : null;
}

function failureFor(fault: Fault, request: ModelRequest): typeof PatchPilotError {
  if (mayBlameImages(fault, request)) return ImagesRefused;
  return LASTING.includes(fault.kind) ? ModelUnusable : PatchPilotError;
}

/** Servers that take no image say so with a 400, a 404 or a 500, and in no agreed words. */
function mayBlameImages({ kind }: Fault, { images = [], messages }: ModelRequest): boolean {
  if (images.length === 0 || ['wrong_key', 'no_credit', 'rate_limit', 'overloaded'].includes(kind)) return false;
  const wereTakenBefore = messages.some(({ role }) => role === 'assistant');
  return !wereTakenBefore || kind === 'rejected' || kind === 'context_too_long';
}

/** Servers refuse a blank message, and one with half a surrogate pair. */
function toSendable(message: Message): Message {
  if (message.role === 'assistant') return message;
  return { ...message, text: message.text.trim() ? message.text.toWellFormed() : EMPTY_TEXT };
}

function withUsage(reply: ModelReply, { system, tools, messages, images = [] }: ModelRequest): ModelReply {
  const sent = messages.map((message) => (message.role === 'assistant' ? message.reply.raw : message.text));
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = reply.usage;
  // Counts that do not add up earn no discount.
  const isCacheCounted =
    Math.min(cacheReadTokens, cacheWriteTokens) >= 0 && cacheReadTokens + cacheWriteTokens <= inputTokens;
  const usage = {
    inputTokens: inputTokens > 0 ? inputTokens : estimateTokens([system, tools, sent], images.length),
    outputTokens: outputTokens > 0 ? outputTokens : estimateTokens(reply.raw),
    ...(isCacheCounted && cacheReadTokens > 0 && { cacheReadTokens }),
    ...(isCacheCounted && cacheWriteTokens > 0 && { cacheWriteTokens }),
  };
  return { ...reply, usage };
}
