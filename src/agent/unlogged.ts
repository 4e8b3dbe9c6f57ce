import type { Message, Model, Usage } from '../core/ports/model.js';
import type { Redact } from '../core/redact.js';
import type { Limits } from '../core/task.js';
import { type Conversation, converse, type Stop } from './conversation.js';
import { paragraphs } from './prompts.js';
import { threadOf } from './thread.js';
import type { Tool } from './tools/tool.js';

const WITHOUT_TOOLS = 'You can call no tool. Go by what you are given, and say what you could not check.';

export interface TalkOptions {
  model: Model;
  limits: Pick<Limits, 'steps' | 'tokens' | 'usd'>;
  redact: Redact;
  signal: AbortSignal;
  onMessage?(message: Message): void;
}

/** A conversation that belongs to no run. It is kept in memory, and each part ends when the model answers in words. */
export interface Talk {
  ask<Context>(text: string, tools: readonly Tool<Context>[], context: Context): Promise<string | Stop>;
  /** The model that gave the last answer, which may be the fallback. */
  speaker(): string;
  usage(): { calls: number; inputTokens: number; outputTokens: number };
}

export function startTalk(system: string, { model, limits, redact, signal, onMessage }: TalkOptions): Talk {
  const messages: Message[] = [];
  const usages = () => messages.flatMap((message) => (message.role === 'assistant' ? message.reply.usage : []));
  const total = (amount: (usage: Usage) => number) => usages().reduce((sum, usage) => sum + amount(usage), 0);

  /** Each part has its own steps. Tokens and dollars are shared. */
  const partAfter = (calls: number): Conversation => ({
    model,
    system,
    images: [],
    signal,
    messages: () => messages,
    unfinishedPart: async () => [],
    async add(message) {
      messages.push(message.role === 'assistant' ? message : { ...message, text: redact(message.text) });
      onMessage?.(message);
    },
    remaining: () => ({
      steps: limits.steps - (usages().length - calls),
      tokens: limits.tokens - total(({ inputTokens, outputTokens }) => inputTokens + outputTokens),
      usd: (limits.usd ?? Number.POSITIVE_INFINITY) - total(({ usd = 0 }) => usd),
    }),
  });
  const inWords = {
    system: paragraphs(system, WITHOUT_TOOLS),
    reminder: 'If you know enough, answer in words.',
    take: async (words: string) => (words.trim() ? { text: '', conclusion: redact(words.trim()) } : null),
  };

  return {
    ask: (text, tools, context) => converse(partAfter(usages().length), text, tools, context, { inWords }),
    speaker: () => threadOf(model, messages).model.name,
    usage: () => ({
      calls: usages().length,
      inputTokens: total(({ inputTokens }) => inputTokens),
      outputTokens: total(({ outputTokens }) => outputTokens),
    }),
  };
}
