import Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Message, ModelReply, ToolDefinition } from '../../core/ports/model.js';
import type { Image } from '../../core/task.js';
import { EMPTY_TEXT, type Endpoint, ErrorInReply, type Exchange } from './protocol.js';
import { sdkClient } from './sdk-client.js';

const ENDINGS: Record<Anthropic.StopReason, ModelReply['ending']> = {
  end_turn: 'complete',
  stop_sequence: 'complete',
  tool_use: 'complete',
  max_tokens: 'cut_off',
  model_context_window_exceeded: 'cut_off',
  pause_turn: 'cut_off',
  schema_enforcement_failed: 'cut_off',
  refusal: 'refused',
};

const tokensSchema = z.number().catch(0);
const usageSchema = z.object({
  input_tokens: tokensSchema,
  cache_creation_input_tokens: tokensSchema,
  cache_read_input_tokens: tokensSchema,
  output_tokens: tokensSchema,
});
const textSchema = z.object({ text: z.string() });
const toolUseSchema = z.object({ id: z.string(), name: z.string() });

/** Anthropic's Messages API. Always streamed, because the SDK refuses a plain call that could run long. */
export function anthropicMessages(endpoint: Endpoint): Exchange {
  // This SDK adds the `/v1` that the other providers' base URLs end with.
  const baseUrl = endpoint.baseUrl.replace(/\/v1\/?$/, '');
  return async ({ system, messages, images = [], tools, maxOutputTokens }, { apiKey, signal, onProgress }) => {
    const stream = sdkClient(Anthropic, { ...endpoint, baseUrl }, apiKey).messages.stream(
      {
        model: endpoint.model,
        system,
        messages: toTurns(messages, images),
        tools: tools.length > 0 ? tools.map(toToolParam) : undefined,
        max_tokens: maxOutputTokens,
        // Marks the last block, so that the next call reads all of this one from the cache.
        cache_control: { type: 'ephemeral' },
      },
      { signal },
    );
    // The SDK mends broken arguments by dropping their end, after which half a call would look like a whole one.
    const argumentsByBlock: string[] = [];
    stream.on('streamEvent', (event) => {
      // The SDK keeps pings to itself.
      onProgress();
      if (event.type !== 'content_block_delta' || event.delta.type !== 'input_json_delta') return;
      argumentsByBlock[event.index] = (argumentsByBlock[event.index] ?? '') + event.delta.partial_json;
    });
    return toReply(await stream.finalMessage(), argumentsByBlock);
  };
}

function toToolParam({ parameters, ...tool }: ToolDefinition): Anthropic.Tool {
  return { ...tool, input_schema: { ...parameters, type: 'object' } };
}

/** All the results of a turn's calls must come in the one user turn that follows it. */
function toTurns(messages: readonly Message[], images: readonly Image[]): Anthropic.MessageParam[] {
  const turns: { role: 'user' | 'assistant'; content: Anthropic.ContentBlockParam[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...toBlocks(message));
    else turns.push({ role, content: toBlocks(message) });
  }
  turns[0]?.content.unshift(...images.map(toImageBlock));
  return turns;
}

function toImageBlock({ mediaType, base64 }: Image): Anthropic.ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}

function toBlocks(message: Message): Anthropic.ContentBlockParam[] {
  switch (message.role) {
    case 'user':
      return [{ type: 'text', text: message.text }];
    case 'tool':
      return [{ type: 'tool_result', tool_use_id: message.callId, content: message.text, is_error: message.isError }];
    case 'assistant':
      return toAssistantBlocks(message.reply);
  }
}

/** The API sends, but does not take back: blank text, thinking cut off before its signature, a turn that says nothing. */
function toAssistantBlocks({ raw, ending }: ModelReply): Anthropic.ContentBlockParam[] {
  const blocks = (raw as Anthropic.ContentBlockParam[]).filter((block) => {
    if (block.type === 'text') return block.text.trim() !== '';
    return block.type !== 'thinking' || ending === 'complete' || Boolean(block.signature);
  });
  const lastType = blocks.at(-1)?.type;
  return lastType === 'text' || lastType === 'tool_use' ? blocks : [...blocks, { type: 'text', text: EMPTY_TEXT }];
}

function toReply(message: Anthropic.Message, argumentsByBlock: readonly string[]): ModelReply {
  const { content, stop_reason } = message;
  const ending = stop_reason && ENDINGS[stop_reason];
  if (!ending) throw new ErrorInReply(`The reply stopped for an unknown reason: ${stop_reason}.`);
  const calls = content.flatMap((block, index) =>
    block.type === 'tool_use'
      ? { ...toolUseSchema.parse(block), arguments: argumentsByBlock[index] || JSON.stringify(block.input ?? {}) }
      : [],
  );
  const usage = usageSchema.parse(message.usage);
  return {
    text: content.flatMap((block) => (block.type === 'text' ? textSchema.parse(block).text : [])).join('\n'),
    calls,
    // Only `tool_use` promises that the calls are whole.
    ending: ending === 'complete' && calls.length > 0 && stop_reason !== 'tool_use' ? 'cut_off' : ending,
    usage: {
      inputTokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens: usage.cache_read_input_tokens,
      cacheWriteTokens: usage.cache_creation_input_tokens,
    },
    raw: content,
  };
}
