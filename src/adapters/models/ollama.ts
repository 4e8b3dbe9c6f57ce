import { z } from 'zod';
import type { ModelRequest } from '../../core/ports/model.js';
import { estimateTokens } from '../../core/usage.js';
import { contentOf, type Endpoint, type Exchange, NoticedFault, type Try } from './protocol.js';

/** Less does not hold the instructions, an issue and a few files. */
const LEAST_CONTEXT_TOKENS = 16_000;
/** Ollama's smallest usual context is 2,048 tokens, so a count well below that is not that of a full one. */
const LEAST_FULL_COUNT = 2000;
/** No tokenizer gets as many characters of code or prose into a token, on average. */
const MOST_CHARACTERS_PER_TOKEN = 6;

const runningSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number() })) });

/**
 * Ollama answers a request that does not fit by dropping its oldest messages, the issue first. Such a reply is thrown
 * away. A small context is taken only if the operator has declared it.
 */
export function guardContext(exchange: Exchange, endpoint: Endpoint, declaredTokens = LEAST_CONTEXT_TOKENS): Exchange {
  return async (request, attempt) => {
    const reply = await exchange(request, attempt);
    // Asked afterwards, because only a model that is loaded has a context.
    const contextTokens = await loadedContext(endpoint, attempt);
    if (contextTokens === undefined) {
      if (isUndercounted(request, reply.usage.inputTokens)) throw new NoticedFault('context_too_small');
    } else if (contextTokens < Math.min(declaredTokens, LEAST_CONTEXT_TOKENS)) {
      throw new NoticedFault('context_too_small');
    } else if (estimateTokens(contentOf(request)) > contextTokens) {
      throw new NoticedFault('context_too_long');
    }
    return reply;
  };
}

/** `undefined` from an old server, a proxy that passes on only `/v1`, and for a model in Ollama's cloud. */
async function loadedContext({ baseUrl, model }: Endpoint, { apiKey, signal }: Try): Promise<number | undefined> {
  const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  const body = await fetch(baseUrl.replace(/(\/v1)?\/*$/, '/api/ps'), { headers, signal })
    .then((response) => response.json())
    .catch(() => signal.throwIfAborted());
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const loaded = runningSchema.safeParse(body).data?.models.find(({ name }) => names.includes(name.toLowerCase()));
  return loaded?.context_length || undefined;
}

/** The server counts what it kept. Reasoning is left out here, because many templates leave it out too. */
function isUndercounted({ system, tools, messages }: ModelRequest, countedTokens: number): boolean {
  const texts = messages.map((message) => (message.role === 'assistant' ? message.reply.text : message.text));
  // A run of one character, such as indentation or a rule, may be a single token.
  const characters = [system, JSON.stringify(tools), ...texts].join('').replace(/(.)\1+/gs, '$1').length;
  return countedTokens >= LEAST_FULL_COUNT && countedTokens * MOST_CHARACTERS_PER_TOKEN < characters;
}
