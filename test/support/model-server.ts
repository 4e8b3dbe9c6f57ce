import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type Anthropic from '@anthropic-ai/sdk';
import type { ChatCompletionCreateParams } from 'openai/resources/chat/completions';
import type { EasyInputMessage, ResponseCreateParams, ResponseInputItem } from 'openai/resources/responses/responses';
import type { Provider } from '../../src/adapters/models/providers.js';
import { messageOf } from '../../src/core/errors.js';
import type { ToolCall } from '../../src/core/ports/model.js';
import { type Image, imageSchema } from '../../src/core/task.js';
import { type Manner, plainChunks, SIGNATURE, THOUGHT } from '../adapters/models/manners.js';
import {
  anthropicEvents,
  dataStream,
  eventStream,
  outputText,
  responsesEvents,
  responsesReply,
  textBlock,
  thinkingBlock,
  toolUseBlock,
} from '../adapters/models/replies.js';

export interface SeenRequest {
  protocol: Provider['protocol'];
  system: string;
  /** The same for every protocol: one entry for each user message, assistant turn and tool result. */
  messages: { role: 'user' | 'assistant' | 'tool'; text: string }[];
  /** Those of the first message. */
  images: Image[];
  /** Their names. */
  tools: string[];
  headers: IncomingHttpHeaders;
  rawBody: string;
}

export type Answer =
  { text?: string; calls?: { name: string; arguments: unknown }[] } | { status: number; body?: unknown };

export interface ModelServer {
  /** What `PATCHPILOT_BASE_URL` should be for that provider. */
  baseUrl(providerName: string): string;
  /** Every valid request so far, answered or not. */
  readonly requests: readonly SeenRequest[];
  stop(): Promise<void>;
}

type Turn =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; callIds: string[] }
  | { role: 'tool'; text: string; callId: string };

interface Dialect {
  protocol: Provider['protocol'];
  read(body: string): { system: string; turns: Turn[]; images: Image[]; tools: string[] };
  write(text: string | undefined, calls: ToolCall[], manner: Manner): string;
}

/**
 * A loopback server for all three protocols, which may take on one provider's `manner`. If `answer` throws, the client
 * gets a 400 that says why.
 */
export async function startModelServer(
  answer: (request: SeenRequest) => Answer | Promise<Answer>,
  manner: Manner = {},
): Promise<ModelServer> {
  const requests: SeenRequest[] = [];

  async function respond(request: IncomingMessage) {
    const dialect = DIALECTS[request.url ?? ''];
    if (!dialect) return errorResponse(404, `Nothing is served at ${request.url}.`);
    const rawBody = await readText(request);
    const { turns, ...rest } = dialect.read(rawBody);
    checkCallsAreAnswered(turns);
    const objection = manner.objection?.(JSON.parse(rawBody), request.headers);
    if (objection) return errorResponse(400, objection);
    const messages = turns.map(({ role, text }) => ({ role, text }));
    const seen = { protocol: dialect.protocol, ...rest, messages, headers: request.headers, rawBody };
    const number = requests.push(seen);

    const reply = await answer(seen);
    if ('status' in reply) return errorResponse(reply.status, 'The test asked for this status.', reply.body);
    const calls = (reply.calls ?? []).map((call, index) => ({
      id: `call_${number}_${index}`,
      name: call.name,
      arguments: JSON.stringify(call.arguments ?? {}),
    }));
    return { status: 200, contentType: 'text/event-stream', body: dialect.write(reply.text, calls, manner) };
  }

  const server = createServer(async (request, response) => {
    const { status, contentType, body } = await respond(request).catch((error) => errorResponse(400, messageOf(error)));
    // A client that retries need not keep the test waiting.
    response.writeHead(status, { 'content-type': contentType, 'retry-after': '0' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    baseUrl: (providerName) => (providerName === 'anthropic' ? origin : `${origin}/v1`),
    requests,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function errorResponse(status: number, message: string, body: unknown = { type: 'error', error: { message } }) {
  return { status, contentType: 'application/json', body: typeof body === 'string' ? body : JSON.stringify(body) };
}

function checkCallsAreAnswered(turns: readonly Turn[]): void {
  let open = new Set<string>();
  for (const turn of turns) {
    if (turn.role === 'tool') {
      if (!open.delete(turn.callId)) throw new Error(`The result for ${turn.callId} answers no open tool call.`);
    } else if (open.size > 0) break;
    else if (turn.role === 'assistant') open = new Set(turn.callIds);
  }
  if (open.size > 0) throw new Error(`Tool calls are left without a result: ${[...open].join(', ')}.`);
}

function textOf(content: string | readonly object[] | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => ('text' in part ? part.text : '')).join('');
}

function partsOf<Part>(content: string | readonly Part[] | null | undefined): readonly Part[] {
  return typeof content === 'string' ? [] : (content ?? []);
}

function imageAt(url: string | null | undefined): Image {
  const [, mediaType, base64] = /^data:(.+);base64,(.+)$/.exec(url ?? '') ?? [];
  return imageSchema.parse({ mediaType, base64 });
}

const chat: Dialect = {
  protocol: 'chat',
  read(body) {
    const { messages, tools = [] }: ChatCompletionCreateParams = JSON.parse(body);
    return {
      system: textOf(messages.find(({ role }) => role === 'system')?.content),
      images: partsOf(messages.find((message) => message.role === 'user')?.content).flatMap((part) =>
        part.type === 'image_url' ? imageAt(part.image_url.url) : [],
      ),
      tools: tools.flatMap((tool) => (tool.type === 'function' ? tool.function.name : [])),
      turns: messages.flatMap((message): Turn[] => {
        const text = textOf(message.content);
        if (message.role === 'user') return [{ role: 'user', text }];
        if (message.role === 'tool') return [{ role: 'tool', text, callId: message.tool_call_id }];
        if (message.role !== 'assistant') return [];
        return [{ role: 'assistant', text, callIds: (message.tool_calls ?? []).map(({ id }) => id) }];
      }),
    };
  },
  write: (text, calls, { chunks = plainChunks }) => dataStream([...chunks(text, calls), '[DONE]']),
};

const responses: Dialect = {
  protocol: 'responses',
  read(body) {
    const { instructions, input, tools = [] }: ResponseCreateParams & { input: ResponseInputItem[] } = JSON.parse(body);
    const turns: Turn[] = [];
    for (const item of input) {
      const last = turns.at(-1);
      if (item.type === 'function_call_output') {
        turns.push({ role: 'tool', text: textOf(item.output), callId: item.call_id });
      } else if (item.type === 'function_call') {
        if (last?.role === 'assistant') last.callIds.push(item.call_id);
        else turns.push({ role: 'assistant', text: '', callIds: [item.call_id] });
      } else if ('role' in item && 'content' in item) {
        const text = textOf(item.content);
        turns.push(item.role === 'assistant' ? { role: 'assistant', text, callIds: [] } : { role: 'user', text });
      }
    }
    const images = partsOf((input[0] as EasyInputMessage | undefined)?.content).flatMap((part) =>
      part.type === 'input_image' ? imageAt(part.image_url) : [],
    );
    return {
      system: instructions ?? '',
      turns,
      images,
      tools: tools.flatMap((tool) => ('name' in tool ? tool.name : [])),
    };
  },
  write(text, calls, { reasons }) {
    const reasoning = { type: 'reasoning' as const, id: 'rs_1', summary: [], encrypted_content: SIGNATURE };
    const items = calls.map(({ id, ...call }) => ({ type: 'function_call' as const, call_id: id, ...call }));
    return eventStream(
      responsesEvents(responsesReply([...(reasons ? [reasoning] : []), ...(text ? [outputText(text)] : []), ...items])),
    );
  },
};

const anthropic: Dialect = {
  protocol: 'anthropic',
  read(body) {
    const { system, messages, tools = [] }: Anthropic.MessageCreateParams = JSON.parse(body);
    return {
      system: textOf(system),
      images: partsOf(messages[0]?.content).flatMap((block) =>
        block.type === 'image' && block.source.type === 'base64'
          ? { mediaType: block.source.media_type, base64: block.source.data }
          : [],
      ),
      tools: tools.flatMap((tool) => ('name' in tool ? tool.name : [])),
      turns: messages.flatMap(({ role, content }): Turn[] => {
        const blocks = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;
        if (blocks.length === 0 || blocks.some((block) => block.type === 'text' && !block.text.trim())) {
          throw new Error('Messages and text blocks must not be empty.');
        }
        if (role === 'assistant') {
          const callIds = blocks.flatMap((block) => (block.type === 'tool_use' ? block.id : []));
          return [{ role, text: textOf(blocks), callIds }];
        }
        return blocks
          .filter(({ type }) => type !== 'image')
          .map((block) =>
            block.type === 'tool_result'
              ? { role: 'tool', text: textOf(block.content), callId: block.tool_use_id }
              : { role: 'user', text: textOf([block]) },
          );
      }),
    };
  },
  write(text, calls, { reasons }) {
    const blocks = [
      ...(reasons ? [thinkingBlock(THOUGHT, SIGNATURE)] : []),
      ...(text ? [textBlock(text)] : []),
      ...calls.map((c) => toolUseBlock(c.id, c.name, c.arguments)),
    ];
    return eventStream(anthropicEvents(blocks, calls.length ? 'tool_use' : 'end_turn'));
  },
};

const DIALECTS: Record<string, Dialect> = {
  '/v1/chat/completions': chat,
  '/v1/responses': responses,
  '/v1/messages': anthropic,
};
