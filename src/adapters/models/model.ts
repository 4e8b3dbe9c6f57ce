import { setTimeout as sleep } from 'node:timers/promises';
import type { Message, Model, ModelReply, ModelRequest } from '../../core/ports/model.js';
import { diagnose, type Fault } from './diagnose.js';
import { explain } from './explain.js';
import { EMPTY_TEXT, type Endpoint, type Exchange } from './protocol.js';

const MAX_TRIES = 4;
const FIRST_WAIT_MS = 500;
/** A server that asks for a longer wait is not going to help this run. */
const MAX_WAIT_MS = 60_000;
/** Code takes more tokens than prose, and too high an estimate is the safer mistake. */
const CHARACTERS_PER_TOKEN = 3;

/** Adds to a protocol what the port promises of them all: retries, plain errors, and usage that is never zero. */
export function modelOver(exchange: Exchange, endpoint: Endpoint): Model {
  return {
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
          if (waitMs === null) throw explain(fault, endpoint, error);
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

/** Servers refuse a blank message, and one with half a surrogate pair. */
function toSendable(message: Message): Message {
  if (message.role === 'assistant') return message;
  return { ...message, text: message.text.trim() ? message.text.toWellFormed() : EMPTY_TEXT };
}

function withUsage(reply: ModelReply, { system, tools, messages }: ModelRequest): ModelReply {
  const sent = messages.map((message) => (message.role === 'assistant' ? message.reply.raw : message.text));
  const orEstimate = (reported: number, content: unknown) =>
    reported > 0 ? reported : Math.ceil(JSON.stringify(content).length / CHARACTERS_PER_TOKEN);
  const usage = {
    inputTokens: orEstimate(reply.usage.inputTokens, [system, tools, sent]),
    outputTokens: orEstimate(reply.usage.outputTokens, reply.raw),
  };
  return { ...reply, usage };
}
