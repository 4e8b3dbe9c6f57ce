import type { Message, Model, Usage } from '../core/ports/model.js';
import type { Redact } from '../core/redact.js';
import type { Limits } from '../core/task.js';
import { type Conversation, converse, type Stop } from './conversation.js';
import type { Tool } from './tools/tool.js';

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
  usage(): { calls: number; inputTokens: number; outputTokens: number };
}

export function startTalk(system: string, { model, limits, redact, signal, onMessage }: TalkOptions): Talk {
  const messages: Message[] = [];
  const repliesFrom = (start: number) =>
    messages.slice(start).flatMap((message) => (message.role === 'assistant' ? message.reply : []));
  const total = (amount: (usage: Usage) => number) => repliesFrom(0).reduce((sum, { usage }) => sum + amount(usage), 0);
  const answerFrom = (start: number) =>
    repliesFrom(start).find(({ calls, text }) => calls.length === 0 && text.trim())?.text;

  const partFrom = (start: number): Conversation => ({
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
      steps: answerFrom(start) ? 0 : limits.steps - repliesFrom(start).length,
      tokens: limits.tokens - total(({ inputTokens, outputTokens }) => inputTokens + outputTokens),
      usd: (limits.usd ?? Number.POSITIVE_INFINITY) - total(({ usd = 0 }) => usd),
    }),
  });

  return {
    async ask(text, tools, context) {
      const start = messages.length;
      const stop = await converse(partFrom(start), text, tools, context);
      const answer = answerFrom(start);
      return answer ? redact(answer.trim()) : stop;
    },
    usage: () => ({
      calls: repliesFrom(0).length,
      inputTokens: total(({ inputTokens }) => inputTokens),
      outputTokens: total(({ outputTokens }) => outputTokens),
    }),
  };
}
