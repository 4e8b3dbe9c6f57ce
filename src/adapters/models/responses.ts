import type { ResponseInputItem } from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { Message, ModelReply } from '../../core/ports/model.js';
import type { Image } from '../../core/task.js';
import {
  cacheUsageSchema,
  DONE,
  dataUrl,
  isRefusalOf,
  openaiClient,
  streamingIn,
  unlessError,
} from './openai-client.js';
import { conversationId, type Endpoint, ErrorInReply, type Exchange, NoticedFault } from './protocol.js';

/** The API refuses a lower limit. */
const MIN_OUTPUT_TOKENS = 16;

const responseSchema = z.object({
  status: z.string(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(z.looseObject({ type: z.string() })),
  usage: z
    .object({ input_tokens: z.number(), output_tokens: z.number(), input_tokens_details: cacheUsageSchema })
    .catch({ input_tokens: 0, output_tokens: 0 }),
});
const callSchema = z.object({ call_id: z.string(), name: z.string(), arguments: z.string() });
const messageSchema = z.object({
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })),
});
const eventSchema = z.looseObject({ type: z.string(), response: z.unknown().optional() });
const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed'];

/** OpenAI's Responses API. Nothing is stored there, so the reasoning travels with the conversation, encrypted. */
export function responses(endpoint: Endpoint): Exchange {
  const send = streamingIn<{ stream?: true }>({ stream: true }, {});
  return async (request, { apiKey, signal, onProgress }) => {
    const { system, messages, images = [], tools, maxOutputTokens } = request;
    const ask = async (input: ResponseInputItem[]) => {
      const body = await send((streaming) =>
        openaiClient(endpoint, apiKey).responses.create(
          {
            model: endpoint.model,
            instructions: system,
            input,
            // Strict mode would refuse any schema with an optional property.
            tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
            max_output_tokens: Math.max(maxOutputTokens, MIN_OUTPUT_TOKENS),
            store: false,
            include: ['reasoning.encrypted_content'],
            // Sends each request of a conversation to the machine that has its start in the cache.
            prompt_cache_key: conversationId(request),
            ...streaming,
          },
          { signal },
        ),
      );
      return toReply(
        responseSchema.parse(body.kind === 'whole' ? body.json : await lastResponse(body.events, onProgress)),
      );
    };
    const input = messages.flatMap((message, index) => toItems(message, index === 0 ? images : []));
    return ask(input).catch((error) => {
      if (isRefusalOf(/invalid_encrypted_content/, error)) return ask(withoutReasoning(input));
      throw error;
    });
  };
}

/** The last event holds the whole response, so the pieces before it only show that the server is at work. */
async function lastResponse(events: AsyncIterable<unknown>, onProgress: () => void): Promise<unknown> {
  for await (const data of events) {
    if (data === DONE) break;
    const event = eventSchema.parse(data);
    if (event.type === 'error') throw new ErrorInReply(event);
    if (LAST_EVENTS.includes(event.type)) return unlessError(event.response);
    if (event.type.startsWith('response.') && event.type !== 'response.in_progress') onProgress();
  }
  throw new NoticedFault('unreachable');
}

/** Only the account that got the reasoning can read it, and another key may be another account's. Ids point to it. */
function withoutReasoning(input: readonly ResponseInputItem[]): ResponseInputItem[] {
  return input.flatMap((item) => (item.type === 'reasoning' ? [] : ({ ...item, id: undefined } as ResponseInputItem)));
}

function toItems(message: Message, images: readonly Image[]): ResponseInputItem[] {
  switch (message.role) {
    case 'user': {
      const { text } = message;
      const parts = images.map(
        (image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'high' }) as const,
      );
      return [{ role: 'user', content: parts.length > 0 ? [{ type: 'input_text', text }, ...parts] : text }];
    }
    case 'tool':
      return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
    case 'assistant': {
      // Reasoning is refused without the item that it led to, and a reply can be cut off between the two.
      const items = message.reply.raw as ResponseInputItem[];
      return items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
    }
  }
}

function toReply({ status, incomplete_details, output, usage }: z.infer<typeof responseSchema>): ModelReply {
  if (status !== 'completed' && status !== 'incomplete') throw new ErrorInReply(`The response's status is ${status}.`);
  const itemsOf = (type: string) => output.filter((item) => item.type === type);
  const parts = itemsOf('message').flatMap((item) => messageSchema.parse(item).content);
  const isRefused = incomplete_details?.reason === 'content_filter' || parts.some((part) => part.refusal);
  return {
    text: parts.flatMap((part) => part.text ?? part.refusal ?? []).join('\n'),
    calls: itemsOf('function_call').map((item) => {
      const { call_id, ...call } = callSchema.parse(item);
      return { id: call_id, ...call };
    }),
    ending: isRefused ? 'refused' : status === 'incomplete' ? 'cut_off' : 'complete',
    usage: { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens, ...usage.input_tokens_details },
    raw: output,
  };
}
