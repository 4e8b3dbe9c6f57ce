// How each provider's server behaves, going by its documentation, its SDK's types and its users' reports. None of
// this was recorded from the service itself.
import type { IncomingHttpHeaders } from 'node:http';
import type { ToolCall } from '../../../src/core/ports/model.js';
import { CHAT_USAGE, callDeltas, chatChunks, halves, textDeltas } from './replies.js';

interface SentCall {
  extra_content?: { google?: { thought_signature?: string } };
}

interface SentMessage {
  role?: string;
  type?: string;
  encrypted_content?: string;
  content?: string | { type: string; signature?: string }[] | null;
  reasoning_content?: string;
  reasoning_details?: { text?: string; signature?: string }[];
  channel?: string;
  tool_calls?: SentCall[];
}

export interface SentBody {
  messages?: SentMessage[];
  input?: SentMessage[];
  tools?: unknown[];
  store?: boolean;
  cache_control?: unknown;
  prompt_cache_key?: string;
}

export interface Manner {
  /** Whether a reply in the Responses or the Messages API opens with reasoning. */
  reasons?: true;
  /** A streamed chat completion. */
  chunks?(text: string | undefined, calls: ToolCall[]): object[];
  /** Why it would answer this request with a 400. */
  objection?(body: SentBody, headers: IncomingHttpHeaders): string | false | undefined;
}

export const THOUGHT = 'The pager rounds down.';
export const SIGNATURE = 'c2lnbmVk';

const CHAT_FIELDS = ['model', 'messages', 'tools', 'max_tokens', 'stream', 'stream_options'];
const { prompt_tokens_details: _details, ...PLAIN_USAGE } = CHAT_USAGE;

const turnsOf = ({ messages = [] }: SentBody) => messages.filter(({ role }) => role === 'assistant');
const callingTurns = (body: SentBody) => turnsOf(body).filter(({ tool_calls }) => tool_calls);
const finish = (calls: ToolCall[]) => (calls.length > 0 ? 'tool_calls' : 'stop');
const whole = ({ id, ...call }: ToolCall) => ({ id, type: 'function', function: call });
const thinking = (field: string, more = {}) =>
  halves(THOUGHT).map((half) => ({ content: null, [field]: half, ...more }));

function strictness(body: SentBody): string | false {
  const unknown = Object.keys(body).find((field) => !CHAT_FIELDS.includes(field));
  if (unknown) return `Unknown field: ${unknown}.`;
  return body.tools?.length === 0 && 'tools must not be empty.';
}

function thinker(end: (finish_reason: string) => object[]): Manner {
  return {
    chunks: (text, calls) => [
      ...chatChunks([
        ...thinking('reasoning_content'),
        ...[...textDeltas(text), ...callDeltas(calls)].map((delta) => ({ ...delta, reasoning_content: null })),
      ]),
      ...end(finish(calls)),
    ],
    objection: (body) =>
      turnsOf(body).some(({ reasoning_content }) => reasoning_content !== THOUGHT)
        ? 'The reasoning_content of an assistant message must be passed back.'
        : strictness(body),
  };
}

const ending = (finish_reason: string, usage: object = CHAT_USAGE) => [
  { choices: [{ index: 0, delta: {}, finish_reason }] },
  { choices: [], usage },
];

export const plainChunks: NonNullable<Manner['chunks']> = (text, calls) => [
  ...chatChunks([...textDeltas(text), ...callDeltas(calls)]),
  ...ending(finish(calls)),
];

const openai: Manner = {
  reasons: true,
  objection({ input = [], store }) {
    const firstCall = input.findIndex(({ type }) => type === 'function_call');
    const hasReasoning = input.slice(0, firstCall).some((item) => item.encrypted_content === SIGNATURE);
    return !store && firstCall >= 0 && !hasReasoning && 'A function_call came without its reasoning item.';
  },
};

export const MANNERS: Record<string, Manner> = {
  openai,
  azure: {
    reasons: true,
    objection: (body, headers) => (headers['api-key'] ? openai.objection?.(body, headers) : 'No api-key header.'),
  },
  anthropic: {
    reasons: true,
    objection: (body) =>
      turnsOf(body).some(({ content }) => typeof content === 'string' || content?.[0]?.signature !== SIGNATURE) &&
      'An assistant turn must start with its thinking block, unchanged.',
  },
  // Calls come whole and with no index, only the first is signed, and thinking shows only in the total.
  gemini: {
    chunks: (text, calls) => [
      ...chatChunks([
        ...textDeltas(text),
        ...calls.map((call, place) => ({
          role: 'assistant',
          tool_calls: [
            { ...whole(call), ...(place === 0 && { extra_content: { google: { thought_signature: SIGNATURE } } }) },
          ],
        })),
      ]),
      {
        choices: [{ index: 0, delta: { role: 'assistant' }, finish_reason: 'stop' }],
        usage: { ...CHAT_USAGE, completion_tokens: 5 },
      },
    ],
    objection: (body) =>
      callingTurns(body).some(
        ({ tool_calls }) => tool_calls?.[0]?.extra_content?.google?.thought_signature !== SIGNATURE,
      )
        ? 'Function call is missing a thought_signature.'
        : strictness(body),
  },
  groq: {
    chunks: (text, calls) => [
      ...chatChunks([
        ...thinking('reasoning', { channel: 'analysis' }),
        ...textDeltas(text),
        ...calls.map((call, index) => ({ tool_calls: [{ ...whole(call), index }] })),
      ]),
      { choices: [{ index: 0, delta: {}, finish_reason: finish(calls) }], x_groq: { id: 'req_1', usage: CHAT_USAGE } },
    ],
    objection: (body) =>
      turnsOf(body).some((turn) => 'channel' in turn || 'reasoning_content' in turn)
        ? "For 'role:assistant' a property is unsupported."
        : strictness(body),
  },
  openrouter: {
    chunks(text, calls) {
      const detail = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
      const deltas = [
        ...halves(THOUGHT).map((half) => ({ reasoning: half, reasoning_details: [{ ...detail, text: half }] })),
        { reasoning: null, reasoning_details: [{ ...detail, signature: SIGNATURE }] },
        ...[...textDeltas(text), ...callDeltas(calls)].map((delta) => ({ ...delta, reasoning_details: [] })),
      ];
      return [
        ...chatChunks(deltas.map((delta) => ({ role: 'assistant', content: '', ...delta }))),
        ...ending(finish(calls)),
      ];
    },
    objection: (body) =>
      turnsOf(body).some(
        ({ reasoning_details: [first, ...more] = [] }) =>
          first?.text !== THOUGHT || first.signature !== SIGNATURE || more.length > 0,
      ) && 'Invalid signature in thinking block.',
  },
  deepseek: thinker((finish_reason) => [
    {
      choices: [{ index: 0, delta: { content: '' }, finish_reason }],
      usage: { ...PLAIN_USAGE, prompt_cache_hit_tokens: 60 },
    },
  ]),
  kimi: thinker((finish_reason) => [
    { choices: [{ index: 0, delta: {}, finish_reason, usage: { ...PLAIN_USAGE, cached_tokens: 60 } }] },
  ]),
  mimo: thinker(ending),
  // The later pieces of a call have a blank id, and repeat its type.
  qwen: {
    chunks: (text, calls) => [
      ...chatChunks([...textDeltas(text), ...callDeltas(calls, { id: '', type: 'function' })]),
      ...ending(finish(calls)),
    ],
    objection: strictness,
  },
  nvidia: {
    chunks: (text, calls) => [
      ...chatChunks([
        ...thinking('reasoning_content'),
        ...textDeltas(text),
        ...callDeltas(calls, { id: null, type: null }),
      ]),
      ...ending(finish(calls)),
    ],
    objection: strictness,
  },
  // Calls come whole, and all with the same index.
  ollama: {
    chunks: (text, calls) => [
      ...chatChunks([
        ...thinking('reasoning', { role: 'assistant', content: '' }),
        ...textDeltas(text),
        ...calls.map((call) => ({ role: 'assistant', content: '', tool_calls: [{ ...whole(call), index: 0 }] })),
      ]),
      ...ending(finish(calls)),
    ],
    objection: strictness,
  },
  compatible: { objection: strictness },
};

type Meaning = 'wrong key' | 'no credit' | 'unknown model' | 'overflow' | 'no tools' | 'rate limit' | 'overload';

const said = (message: string, more: object = {}) => ({ error: { message, ...more } });
const anthropicError = (type: string, message: string) => ({ type: 'error', error: { type, message } });
const googleError = (code: number, status: string, message: string) => [{ error: { code, message, status } }];

/** Each provider's own words for a fault. */
export const ERRORS: [provider: string, Meaning, status: number, body: unknown][] = [
  ['openai', 'wrong key', 401, said('Incorrect API key provided.', { code: 'invalid_api_key' })],
  ['openai', 'no credit', 429, said('You exceeded your current quota.', { code: 'insufficient_quota' })],
  ['openai', 'unknown model', 400, said("The requested model 'x' does not exist.", { code: 'model_not_found' })],
  ['openai', 'overflow', 400, said('Your input exceeds the context window.', { code: 'context_length_exceeded' })],
  ['openai', 'no tools', 400, said("Unsupported parameter: 'tools' is not supported with this model.")],
  ['anthropic', 'wrong key', 401, anthropicError('authentication_error', 'invalid x-api-key')],
  ['anthropic', 'no credit', 400, anthropicError('invalid_request_error', 'Your credit balance is too low.')],
  ['anthropic', 'overflow', 400, anthropicError('invalid_request_error', 'prompt is too long: 9 tokens > 8 maximum')],
  ['anthropic', 'overload', 529, anthropicError('overloaded_error', 'Overloaded')],
  ['gemini', 'wrong key', 400, googleError(400, 'INVALID_ARGUMENT', 'Please pass a valid API key')],
  ['gemini', 'unknown model', 404, googleError(404, 'NOT_FOUND', 'models/x is not found for API version v1main')],
  ['gemini', 'overflow', 400, googleError(400, 'INVALID_ARGUMENT', 'The input token count (9) exceeds the maximum.')],
  [
    'gemini',
    'rate limit',
    429,
    googleError(429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota, check your billing details.'),
  ],
  ['gemini', 'no tools', 400, googleError(400, 'INVALID_ARGUMENT', 'Function calling is not enabled for models/x')],
  ['groq', 'unknown model', 400, said('The model `x` has been decommissioned.', { code: 'model_decommissioned' })],
  ['groq', 'overflow', 400, said('Please reduce the length of the messages or completion.')],
  [
    'groq',
    'overflow',
    413,
    said('Request too large for model `x` on tokens per minute (TPM): Limit 8000', { code: 'rate_limit_exceeded' }),
  ],
  ['groq', 'no tools', 400, said('`tool calling` is not supported with this model', { type: 'invalid_request_error' })],
  ['openrouter', 'no credit', 402, said('Insufficient credits.', { code: 402 })],
  ['openrouter', 'unknown model', 400, said('x is not a valid model ID', { code: 400 })],
  ['openrouter', 'overflow', 400, said("This endpoint's maximum context length is 8 tokens.", { code: 400 })],
  ['openrouter', 'no tools', 404, said('No endpoints found that support tool use.', { code: 404 })],
  ['openrouter', 'rate limit', 200, said('Provider returned error', { code: 429 })],
  ['deepseek', 'no credit', 402, said('Insufficient Balance', { code: 'invalid_request_error' })],
  ['deepseek', 'unknown model', 400, said('Model Not Exist', { type: 'invalid_request_error' })],
  ['kimi', 'no credit', 429, said('Your account is suspended.', { type: 'exceeded_current_quota_error' })],
  ['kimi', 'overflow', 400, said('Your request exceeded model token limit: 8', { type: 'invalid_request_error' })],
  ['kimi', 'overload', 429, said('The engine is currently overloaded.', { type: 'engine_overloaded_error' })],
  ['qwen', 'no credit', 400, said('Access denied, make sure your account is in good standing.', { code: 'Arrearage' })],
  ['qwen', 'overflow', 400, said('Range of input length should be [1, 8]', { code: 'invalid_parameter_error' })],
  ['nvidia', 'wrong key', 401, { status: 401, title: 'Unauthorized', detail: 'Authentication failed' }],
  ['nvidia', 'overflow', 400, { error: "This model's maximum context length is 8 tokens." }],
  ['mimo', 'overflow', 400, said('Param Incorrect', { code: '400', param: 'The maximum context length is exceeded.' })],
  ['azure', 'wrong key', 401, said('Access denied due to invalid subscription key.', { code: '401' })],
  [
    'azure',
    'unknown model',
    404,
    said('The API deployment for this resource does not exist.', { code: 'DeploymentNotFound' }),
  ],
  ['ollama', 'unknown model', 404, said("model 'x' not found", { type: 'api_error' })],
  ['ollama', 'no tools', 400, said('library/x:latest does not support tools', { type: 'api_error' })],
  ['compatible', 'no tools', 500, said('tools param requires --jinja flag', { type: 'server_error' })],
  [
    'compatible',
    'no tools',
    400,
    { object: 'error', message: '"auto" tool choice requires --enable-auto-tool-choice' },
  ],
];
