// Replies as the three services send them, typed by their SDKs.
import type Anthropic from '@anthropic-ai/sdk';
import type { ChatCompletion } from 'openai/resources/chat/completions';
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { ToolCall } from '../../../src/core/ports/model.js';

export const USAGE = { inputTokens: 100, outputTokens: 20 };
export const CHAT_USAGE = {
  prompt_tokens: USAGE.inputTokens,
  prompt_tokens_details: { cached_tokens: 60 },
  completion_tokens: USAGE.outputTokens,
  total_tokens: USAGE.inputTokens + USAGE.outputTokens,
};

/** The message may hold fields that OpenAI's does not, or lack some, as other servers' do. */
export function chatReply(message: object, finish_reason: ChatCompletion.Choice['finish_reason']): ChatCompletion {
  return {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 1,
    model: 'test-model',
    choices: [{ index: 0, logprobs: null, finish_reason, message: message as ChatCompletion.Choice['message'] }],
    usage: CHAT_USAGE,
  };
}

export function textDeltas(text: string | undefined): object[] {
  return text ? halves(text).map((content) => ({ content })) : [];
}

/** The first piece of a call names it. Some servers put `more` in the later ones. */
export function callDeltas(calls: readonly ToolCall[], more: object = {}): object[] {
  return calls.flatMap(({ id, name, arguments: json }, index) => [
    { tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
    ...halves(json).map((half) => ({ tool_calls: [{ index, ...more, function: { arguments: half } }] })),
  ]);
}

export function chatChunks(deltas: readonly object[]): object[] {
  return [{ role: 'assistant' }, ...deltas].map((delta) => ({
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason: null }],
  }));
}

export function dataStream(chunks: readonly (object | '[DONE]')[]): string {
  return chunks.map((chunk) => `data: ${chunk === '[DONE]' ? chunk : JSON.stringify(chunk)}\n\n`).join('');
}

export function responsesEvents(reply: Omit<Response, 'output_text'>): ResponseStreamEvent[] {
  const response = reply as Response;
  const { output, status } = response;
  const last = status === 'failed' || status === 'incomplete' ? status : 'completed';
  return [
    { type: 'response.created', sequence_number: 0, response: { ...response, status: 'in_progress', output: [] } },
    ...output.map((item, output_index) => ({
      type: 'response.output_item.done' as const,
      sequence_number: output_index + 1,
      output_index,
      item,
    })),
    { type: `response.${last}`, sequence_number: output.length + 1, response },
  ];
}

export function responsesReply(
  output: ResponseOutputItem[],
  changes: Partial<Response> = {},
): Omit<Response, 'output_text'> {
  return {
    id: 'resp_1',
    object: 'response',
    created_at: 1,
    model: 'test-model',
    status: 'completed',
    error: null,
    incomplete_details: null,
    instructions: null,
    metadata: null,
    output,
    parallel_tool_calls: true,
    temperature: null,
    top_p: null,
    tool_choice: 'auto',
    tools: [],
    usage: {
      input_tokens: USAGE.inputTokens,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 0 },
      output_tokens: USAGE.outputTokens,
      output_tokens_details: { reasoning_tokens: 5 },
      total_tokens: USAGE.inputTokens + USAGE.outputTokens,
    },
    ...changes,
  };
}

export function outputText(text: string): ResponseOutputItem {
  const content = [{ type: 'output_text' as const, text, annotations: [] }];
  return { type: 'message', id: 'msg_1', role: 'assistant', status: 'completed', phase: 'commentary', content };
}

/** A content block as it starts, and the pieces that fill it. */
export type StreamedBlock = [Anthropic.RawContentBlockStartEvent['content_block'], ...Anthropic.RawContentBlockDelta[]];

export const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

export function textBlock(text: string): StreamedBlock {
  const pieces = halves(text).map((half) => ({ type: 'text_delta' as const, text: half }));
  return [{ type: 'text', text: '', citations: null }, ...pieces];
}

export function thinkingBlock(thinking: string, signature: string): StreamedBlock {
  return [
    { type: 'thinking', thinking: '', signature: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ];
}

export function toolUseBlock(id: string, name: string, json: string): StreamedBlock {
  const pieces = halves(json).map((half) => ({ type: 'input_json_delta' as const, partial_json: half }));
  return [{ type: 'tool_use', id, name, input: {}, caller: { type: 'direct' } }, ...pieces];
}

export function anthropicEvents(
  blocks: StreamedBlock[],
  stop_reason: Anthropic.StopReason,
): Anthropic.RawMessageStreamEvent[] {
  const usage = {
    input_tokens: USAGE.inputTokens - 90,
    cache_creation_input_tokens: 30,
    cache_read_input_tokens: 60,
    output_tokens: USAGE.outputTokens,
    output_tokens_details: null,
    server_tool_use: null,
  };
  const stop = { container: null, stop_details: null, stop_sequence: null };
  const message: Anthropic.Message = {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model: 'test-model',
    content: [],
    diagnostics: null,
    ...stop,
    stop_reason: null,
    usage: { ...usage, output_tokens: 1, cache_creation: null, inference_geo: null, service_tier: null, speed: null },
  };
  return [
    { type: 'message_start', message },
    ...blocks.flatMap(([content_block, ...deltas], index): Anthropic.RawMessageStreamEvent[] => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta' as const, index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { ...stop, stop_reason }, usage },
    { type: 'message_stop' },
  ];
}

export function eventStream(events: readonly { type: string; error?: unknown }[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
