import { setTimeout as sleep } from 'node:timers/promises';
import type { Message, Model, ModelReply, ModelRequest } from '../../core/ports/model.js';
import { estimateTokens } from '../../core/usage.js';
import { untilSilent } from './deadline.js';
import { diagnose, type Fault } from './diagnose.js';
import { failureOf } from './failure.js';
import { type Key, keyRingOf } from './keys.js';
import { contentOf, conversationId, EMPTY_TEXT, type Endpoint, type Exchange } from './protocol.js';

const MAX_TRIES = 4;
const FIRST_WAIT_MS = 500;
const COOL_DOWN_MS = 60_000;
/** With no other key to turn to, a rate limit is tried again sooner. Together these waits outlast its minute. */
const ONLY_KEY_COOL_DOWNS_MS = [2000, 10_000, 50_000, 2000];
/** A server that asks for a longer wait is not going to help this run. */
const MAX_WAIT_MS = 60_000;
/** Less is no room for an edit. */
const LEAST_REPLY_TOKENS = 2000;

export interface Clock {
  now(): number;
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export const REAL_CLOCK: Clock = {
  now: Date.now,
  sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted()),
};

/** Adds to a protocol what the port promises of them all: retries, plain errors, and usage that is never zero. */
export function callsOver(exchange: Exchange, endpoint: Endpoint, clock = REAL_CLOCK): Model['complete'] {
  const ring = keyRingOf(endpoint);
  const maxTries = MAX_TRIES + ring.keys.length - 1;
  const coolDownMs = (tries: number) => (ring.keys.length === 1 && ONLY_KEY_COOL_DOWNS_MS[tries - 1]) || COOL_DOWN_MS;
  let mostOutputTokens = Number.POSITIVE_INFINITY;

  return async (request, signal) => {
    const sendable = { ...request, messages: request.messages.map(toSendable) };
    const withoutCredit = new Set<Key>();
    for (let tries = 1; ; tries++) {
      signal.throwIfAborted();
      const { key, waitMs } = ring.take(conversationId(request), clock.now(), withoutCredit);
      const fail = (fault: Fault) => failureOf(fault, request, endpoint, key.value);
      if (key.cooling && waitMs > MAX_WAIT_MS) throw fail(key.cooling.fault);
      if (waitMs > 0) await clock.sleep(waitMs, signal);
      const maxOutputTokens = Math.min(request.maxOutputTokens, mostOutputTokens);
      try {
        const reply = await untilSilent(endpoint.silenceMs, signal, (watch) =>
          exchange({ ...sendable, maxOutputTokens }, { ...watch, apiKey: key.value }),
        );
        return withUsage(reply, request);
      } catch (error) {
        signal.throwIfAborted();
        const fault = diagnose(error);
        if (fault.kind === 'reply_limit' && maxOutputTokens / 2 >= LEAST_REPLY_TOKENS && tries < maxTries) {
          mostOutputTokens = Math.floor(maxOutputTokens / 2);
        } else if (fault.kind === 'rate_limit' || fault.kind === 'no_credit') {
          key.cooling = { until: clock.now() + (fault.retryAfterMs ?? coolDownMs(tries)), fault };
          if (fault.kind === 'no_credit') withoutCredit.add(key);
          if (tries === maxTries || withoutCredit.size === ring.keys.length) throw fail(fault);
        } else {
          const pauseMs = fault.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (tries - 1);
          if (!fault.isTransient || tries === maxTries || pauseMs > MAX_WAIT_MS) throw fail(fault);
          await clock.sleep(pauseMs, signal);
        }
      }
    }
  };
}

/** Servers refuse a blank message, and one with half a surrogate pair. */
function toSendable(message: Message): Message {
  if (message.role === 'assistant') return message;
  return { ...message, text: message.text.trim() ? message.text.toWellFormed() : EMPTY_TEXT };
}

function withUsage(reply: ModelReply, request: ModelRequest): ModelReply {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = reply.usage;
  // Counts that do not add up earn no discount.
  const isCacheCounted =
    Math.min(cacheReadTokens, cacheWriteTokens) >= 0 && cacheReadTokens + cacheWriteTokens <= inputTokens;
  const usage = {
    inputTokens: inputTokens > 0 ? inputTokens : estimateTokens(contentOf(request), request.images?.length),
    outputTokens: outputTokens > 0 ? outputTokens : estimateTokens(reply.raw),
    ...(isCacheCounted && cacheReadTokens > 0 && { cacheReadTokens }),
    ...(isCacheCounted && cacheWriteTokens > 0 && { cacheWriteTokens }),
  };
  return { ...reply, usage };
}
