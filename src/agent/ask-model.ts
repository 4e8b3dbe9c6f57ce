import { hasCode } from '../core/errors.js';
import type { Budget, Shortfall } from '../core/ports/budget.js';
import {
  ImagesRefused,
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
  type ToolDefinition,
  type Usage,
} from '../core/ports/model.js';
import type { Image } from '../core/task.js';
import { estimateTokens } from '../core/usage.js';

const MAX_OUTPUT_TOKENS = 16_000;
const MIN_OUTPUT_TOKENS = 1000;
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
  add(message: Message): Promise<void>;
  remaining(): { steps: number; tokens: number; usd: number };
}

export type Stop = { kind: 'stopped' } & (
  | { by: 'steps' | 'tokens' | 'usd' }
  | { by: 'budget'; shortfall: Shortfall }
  | { by: 'idleness' /** The model's last words, if it had any. */; words: string }
);

/** Adds the model's next reply to the conversation, unless the call could pass a limit or a budget. */
export async function askModel(
  conversation: Conversation,
  tools: readonly ToolDefinition[],
): Promise<ModelReply | Stop> {
  const { model, system, remaining } = conversation;
  const messages = conversation.messages();
  const wereImagesRefused = messages.some((message) => message.role === 'user' && message.text === WITHOUT_IMAGES);
  const request = { system, messages, tools, images: wereImagesRefused ? [] : conversation.images };

  const { steps, tokens, usd } = remaining();
  const inputTokens = estimateInputTokens(request);
  const maxOutputTokens = Math.min(MAX_OUTPUT_TOKENS, tokens - inputTokens);
  if (steps <= 0) return { kind: 'stopped', by: 'steps' };
  if (maxOutputTokens < MIN_OUTPUT_TOKENS) return { kind: 'stopped', by: 'tokens' };
  const worstCase = worstCaseOf({ inputTokens, outputTokens: maxOutputTokens }, model);
  if (worstCase.usd !== undefined && worstCase.usd > usd) return { kind: 'stopped', by: 'usd' };

  try {
    return await payFor(conversation, { ...request, maxOutputTokens }, worstCase);
  } catch (error) {
    if (!(error instanceof ImagesRefused)) throw error;
    await conversation.add({ role: 'user', text: WITHOUT_IMAGES });
    return askModel(conversation, tools);
  }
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
