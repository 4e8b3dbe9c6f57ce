import {
  ContextOverflow,
  type Message,
  type Model,
  ModelUnavailable,
  type Restart,
  ToolsRefused,
} from '../core/ports/model.js';

/** A server that refuses a request seldom says how much would fit. */
const SHRINK_AFTER_OVERFLOW = 0.7;

/** What the model is sent of a conversation: all since its last summary. No earlier turn is ever edited. */
export interface Thread extends Omit<Restart, 'cause'> {
  model: Model;
  messages: readonly Message[];
}

export const restartOf = (message: Message | undefined) => (message?.role === 'user' ? message.restart : undefined);

export function threadOf(first: Model, all: readonly Message[]): Thread {
  const messages = all.slice(Math.max(all.findLastIndex(restartOf), 0));
  const terms = restartOf(messages[0]) ?? termsOf(first, false);
  return { ...terms, model: (terms.isFallback && first.fallback) || first, messages };
}

export function termsOf({ contextTokens, lacksTools = false }: Model, isFallback: boolean) {
  return { isFallback, lacksTools, contextTokens };
}

export function restartFor(cause: Restart['cause'], { isFallback, lacksTools, contextTokens }: Thread): Restart {
  return { cause, isFallback, lacksTools, contextTokens };
}

/**
 * The terms under which a new thread may succeed where this one failed, if there are any.
 * @param askedTokens the failed request, with the room that it asked for its reply
 */
export function restartAfter(error: unknown, thread: Thread, askedTokens: number): Restart | undefined {
  const { model, contextTokens = askedTokens } = thread;
  if (error instanceof ContextOverflow) {
    const smaller = Math.floor(Math.min(contextTokens, askedTokens) * SHRINK_AFTER_OVERFLOW);
    return { ...restartFor('context', thread), contextTokens: smaller };
  }
  if (error instanceof ToolsRefused && !thread.lacksTools) return { ...restartFor('tools', thread), lacksTools: true };
  if (error instanceof ModelUnavailable && model.fallback && !thread.isFallback)
    return { cause: 'unavailable', ...termsOf(model.fallback, true) };
  return undefined;
}
