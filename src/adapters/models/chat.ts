import type { ChatCompletionCreateParams, ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Message, ModelReply, Usage } from '../../core/ports/model.js';
import type { Image } from '../../core/task.js';
import { isJsonObject, joinChunks } from './chat-stream.js';
import { cacheUsageSchema, dataUrl, openaiClient, streamingIn } from './openai-client.js';
import { EMPTY_TEXT, type Endpoint, ErrorInReply, type Exchange } from './protocol.js';
import type { Provider } from './providers.js';

const MAX_NAME_LENGTH = 64;

// Loose, because servers keep reasoning and signatures in fields of their own and demand them back.
const callSchema = z.looseObject({
  id: z.string().catch(''),
  function: z.looseObject({
    name: z.string().catch(''),
    arguments: z
      .unknown()
      .optional()
      .transform((value) => (typeof value === 'string' && value ? value : JSON.stringify(value || {}))),
  }),
});
const messageSchema = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
});
const choiceSchema = z.object({
  message: z.unknown().optional(),
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
});
const completionSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z
    .object({
      prompt_tokens: z.number().catch(0),
      completion_tokens: z.number().catch(0),
      total_tokens: z.number().catch(0),
      prompt_tokens_details: cacheUsageSchema,
      // DeepSeek's and Kimi's own names for what was read from the cache.
      prompt_cache_hit_tokens: z.number().optional().catch(undefined),
      cached_tokens: z.number().optional().catch(undefined),
    })
    .nullish(),
});
type Call = z.infer<typeof callSchema>;
type AssistantMessage = z.infer<typeof messageSchema>;

/** Chat completions, as any server may speak them: the least is sent, and little is expected. */
export function chatCompletions(endpoint: Endpoint): Exchange {
  const { provider, model } = endpoint;
  const send = streamingIn<Pick<ChatCompletionCreateParams, 'stream' | 'stream_options'>>(
    { stream: true, stream_options: { include_usage: true } },
    { stream: true },
    {},
  );
  const isCacheMarked = provider.marksCacheFor !== undefined && model.includes(provider.marksCacheFor);
  return async ({ system, messages, images = [], tools, maxOutputTokens }, { apiKey, signal, onProgress }) => {
    const body = await send((streaming) =>
      openaiClient(endpoint, apiKey).chat.completions.create(
        {
          model,
          messages: [
            { role: 'system', content: system },
            ...messages.map((message, index) => toParam(message, index === 0 ? images : [], provider)),
          ],
          tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
          // Its successor, max_completion_tokens, is unknown to many servers.
          max_tokens: maxOutputTokens,
          ...(isCacheMarked && { cache_control: { type: 'ephemeral' } }),
          ...streaming,
        },
        { signal },
      ),
    );
    const completion = body.kind === 'whole' ? body.json : await joinChunks(body.events, onProgress);
    return toReply(completionSchema.parse(completion), messages);
  };
}

function toParam(
  message: Message,
  images: readonly Image[],
  { demandsReasoning }: Provider,
): ChatCompletionMessageParam {
  switch (message.role) {
    case 'user': {
      const { text } = message;
      const parts = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }) as const);
      return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
    }
    case 'tool':
      return { role: 'tool', tool_call_id: message.callId, content: message.text };
    case 'assistant': {
      const raw = message.reply.raw as AssistantMessage;
      const reasoning = demandsReasoning && { reasoning_content: raw.reasoning_content ?? '' };
      return toAssistantParam({ ...raw, ...reasoning }) as ChatCompletionMessageParam;
    }
  }
}

/** The message as received, but for what servers send and then refuse to take back. */
function toAssistantParam({ tool_calls, ...message }: AssistantMessage) {
  if (tool_calls?.length) return { ...message, role: 'assistant', tool_calls: tool_calls.map(toCallParam) };
  return { ...message, role: 'assistant', content: message.content?.length ? message.content : EMPTY_TEXT };
}

/** Some servers check the names and arguments of earlier calls, so a broken one would fail every later request. */
function toCallParam(call: Call) {
  const json = isJsonObject(call.function.arguments) ? call.function.arguments : '{}';
  const name = call.function.name.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH) || 'unnamed';
  return { ...call, type: 'function', function: { ...call.function, name, arguments: json } };
}

function toReply({ choices, usage }: z.infer<typeof completionSchema>, history: readonly Message[]): ModelReply {
  const [{ finish_reason, error, ...choice }] = choices;
  if (error || finish_reason === 'error') throw new ErrorInReply(error ?? {});
  const message = messageSchema.parse(choice.message);
  const calls = withUniqueIds(message.tool_calls ?? [], history);
  const { content, refusal } = message;
  const isRefused = finish_reason === 'content_filter' || Boolean(refusal);
  return {
    text: (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content) || refusal || '',
    calls: calls.map((call) => ({ id: call.id, name: call.function.name, arguments: call.function.arguments })),
    // Any other reason will do: many servers say `stop` after tool calls, or nothing at all.
    ending: isRefused ? 'refused' : finish_reason === 'length' ? 'cut_off' : 'complete',
    usage: toUsage(usage),
    raw: calls.length > 0 ? { ...message, tool_calls: calls } : message,
  };
}

function toUsage(usage: z.infer<typeof completionSchema>['usage']): Usage {
  if (!usage) return { inputTokens: 0, outputTokens: 0 };
  const { prompt_tokens, completion_tokens, total_tokens, prompt_tokens_details: cache } = usage;
  return {
    inputTokens: prompt_tokens,
    // Gemini bills its thinking as output, but counts it only in the total.
    outputTokens: Math.max(completion_tokens, prompt_tokens > 0 ? total_tokens - prompt_tokens : 0),
    cacheReadTokens: cache?.cacheReadTokens || (usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    cacheWriteTokens: cache?.cacheWriteTokens,
  };
}

/** A result is matched to its call by id alone, yet some servers leave ids out or use one again and again. */
function withUniqueIds(calls: readonly Call[], history: readonly Message[]): Call[] {
  const taken = new Set(history.flatMap((message) => (message.role === 'tool' ? message.callId : [])));
  return calls.map((call) => {
    let { id } = call;
    // Nine letters and digits, the only form that the strictest servers take.
    for (let n = taken.size; !id || taken.has(id); n++) id = `call${String(n).padStart(5, '0')}`;
    taken.add(id);
    return { ...call, id };
  });
}
