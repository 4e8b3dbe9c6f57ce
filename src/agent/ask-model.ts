import { hasCode } from '../core/errors.js';
import type { Budget, Shortfall } from '../core/ports/budget.js';
import {
  ImagesRefused,
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
  type Restart,
  type Usage,
} from '../core/ports/model.js';
import type { Image } from '../core/task.js';
import { estimateTokens } from '../core/usage.js';
import { restartAfter, restartFor, type Thread, threadOf } from './thread.js';

const MAX_OUTPUT_TOKENS = 16_000;
const MIN_OUTPUT_TOKENS = 1000;
/** Of a small context, neither the reply nor the screenshots may take more. */
const CONTEXT_SHARE = 1 / 4;
const WITHOUT_IMAGES =
  "The issue's screenshots could not be sent to you. Go by its words, and say so if you cannot do without them.";

/** A conversation lives in the run's log, so it only ever grows at its end and survives the worker. */
export interface Conversation {
  model: Model;
  system: string;
  /** They go with the first message, and are not stored with it. */
  images: readonly Image[];
  signal: AbortSignal;
  budget?: Budget;
  messages(): readonly Message[];
  /** The messages, from its opening on, of a part whose result the run has not recorded. */
  unfinishedPart(): Promise<readonly Message[]>;
  /** The terms of a new thread, if the next request must not go on with the last one. */
  dueRestart?(): Promise<Restart | undefined>;
  add(message: Message): Promise<void>;
  remaining(): { steps: number; tokens: number; usd: number };
}

export type Stop = { kind: 'stopped' } & (
  | { by: 'steps' | 'tokens' | 'usd' | 'repetition' | 'tools' }
  | { by: 'budget'; shortfall: Shortfall }
  | {
      by: 'idleness' | 'refusal';
      /** The model's last words, if it had any. */
      words: string;
      /** What was wrong with its last reply, if that tried to hand something in. */
      flaw?: string;
    }
);

/**
 * Adds the model's next reply to the conversation, unless the call could pass a limit or a budget. Where only a new
 * thread can go on, it returns that thread's terms.
 */
export async function askModel(
  conversation: Conversation,
  frame: Pick<ModelRequest, 'system' | 'tools'>,
): Promise<ModelReply | Stop | Restart> {
  const thread = threadOf(conversation.model, conversation.messages());
  const { model, messages, contextTokens = Number.POSITIVE_INFINITY } = thread;
  const request = { ...frame, messages, images: imagesFor(thread, conversation) };

  const { steps, tokens, usd } = conversation.remaining();
  if (steps <= 0) return { kind: 'stopped', by: 'steps' };
  const inputTokens = estimateInputTokens(request);
  const replyTokens = Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens * CONTEXT_SHARE));
  if (inputTokens + replyTokens > contextTokens && !isOnlyASummary(thread)) return restartFor('context', thread);
  if (tokens - inputTokens < MIN_OUTPUT_TOKENS) return { kind: 'stopped', by: 'tokens' };
  const maxOutputTokens = Math.min(replyTokens, tokens - inputTokens);
  const worstCase = worstCaseOf({ inputTokens, outputTokens: maxOutputTokens }, model);
  if (worstCase.usd !== undefined && worstCase.usd > usd) return { kind: 'stopped', by: 'usd' };

  try {
    return await payFor({ ...conversation, model }, { ...request, maxOutputTokens }, worstCase);
  } catch (error) {
    if (error instanceof ImagesRefused) {
      await conversation.add({ role: 'user', text: WITHOUT_IMAGES });
      return askModel(conversation, frame);
    }
    const restart = restartAfter(error, thread, inputTokens + maxOutputTokens);
    if (!restart) throw error;
    return restart;
  }
}

function isOnlyASummary({ messages }: Thread): boolean {
  return messages.every((message) => message.role === 'user') && messages[0]?.restart !== undefined;
}

function imagesFor({ model, contextTokens = Number.POSITIVE_INFINITY }: Thread, conversation: Conversation) {
  const { images, messages } = conversation;
  const wereRefused = messages().some((message) => message.role === 'user' && message.text === WITHOUT_IMAGES);
  const haveRoom = estimateTokens('', images.length) <= contextTokens * CONTEXT_SHARE;
  return model.takesImages && haveRoom && !wereRefused ? images : [];
}

async function payFor(
  { model, budget, signal, add }: Conversation,
  request: ModelRequest,
  worstCase: Usage,
): Promise<ModelReply | Stop> {
  signal.throwIfAborted();
  const reservation = await budget?.reserve(worstCase);
  if (reservation?.kind === 'short') return { kind: 'stopped', by: 'budget', shortfall: reservation };

  const answer = await model.complete(request, signal).catch(async (error) => {
    // A call that was aborted may be billed all the same, so it stays counted.
    if (hasCode(error, 'model_failed')) await reservation?.settle(priced({ inputTokens: 0, outputTokens: 0 }, model));
    throw error;
  });
  const reply = { ...answer, usage: priced(answer.usage, model) };
  // The reply is stored first: if the worker dies in between, too much is counted, but nothing is paid twice.
  await add({ role: 'assistant', reply });
  await reservation?.settle(reply.usage);
  return reply;
}

function priced(tokens: Usage, { price }: Model): Usage {
  return price ? { ...tokens, usd: price(tokens) } : tokens;
}

/** Nothing is found in the provider's cache, and writing to it may cost more than plain input does. */
function worstCaseOf(tokens: Usage, { price }: Model): Usage {
  if (!price) return tokens;
  return { ...tokens, usd: Math.max(price(tokens), price({ ...tokens, cacheWriteTokens: tokens.inputTokens })) };
}

/** The last measured size of the conversation, and a generous guess at what came after it. */
function estimateInputTokens({ system, messages, tools, images = [] }: Omit<ModelRequest, 'maxOutputTokens'>): number {
  const last = messages.findLastIndex(({ role }) => role === 'assistant');
  const measured = messages[last];
  if (measured?.role !== 'assistant') return estimateTokens([system, tools, messages], images.length);
  const { inputTokens, outputTokens } = measured.reply.usage;
  return inputTokens + outputTokens + estimateTokens(messages.slice(last + 1));
}
