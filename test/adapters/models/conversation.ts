import { createModel } from '../../../src/adapters/models/create-model.js';
import type { Clock } from '../../../src/adapters/models/model.js';
import type { Endpoint } from '../../../src/adapters/models/protocol.js';
import { PROVIDERS } from '../../../src/adapters/models/providers.js';
import type { Message, Model, ModelReply, ModelRequest } from '../../../src/core/ports/model.js';

export const ORIGIN = 'http://127.0.0.1:4010';
export const KEY = 'sk-Qz7vXw3JpK9mTb5R';
/** One provider for each protocol. */
export const SPEAKERS = ['openai', 'anthropic', 'compatible'];
export const READ_TOOL = {
  name: 'read',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
};
export const QUESTION: Message = { role: 'user', text: 'Why is the last page missing?' };

/** Its sleeps take no time. Cool-downs belong to the process, so there is one such clock. */
export const clock = {
  time: 0,
  sleeps: [] as number[],
  now: () => clock.time,
  async sleep(ms: number) {
    clock.sleeps.push(ms);
    clock.time += ms;
  },
  /** Lets every cool-down run out. */
  startAfresh() {
    clock.time += 1e13;
    clock.sleeps = [];
  },
};

export function endpointOf(name: string, settings: Partial<Endpoint>): Endpoint {
  const provider = PROVIDERS.find((row) => row.name === name);
  if (!provider) throw new Error(`There is no provider ${name}.`);
  return { provider, model: 'test-model', apiKeys: [KEY], baseUrl: `${ORIGIN}/v1`, silenceMs: 60_000, ...settings };
}

export function modelOf(
  name: string,
  { timer = clock, ...settings }: Partial<Endpoint> & { timer?: Clock } = {},
): Promise<Model> {
  return createModel(endpointOf(name, settings), {}, timer);
}

export function requestOf(...messages: Message[]): ModelRequest {
  return { system: 'Fix bugs.', messages: [QUESTION, ...messages], tools: [READ_TOOL], maxOutputTokens: 1000 };
}

export async function ask(name: string, ...messages: Message[]): Promise<ModelReply> {
  return (await modelOf(name)).complete(requestOf(...messages), new AbortController().signal);
}

/** The reply as it comes back from the store, and a result for each of its calls. */
export function answered(reply: ModelReply, text = 'Done.'): Message[] {
  const isError = reply.ending !== 'complete';
  return [
    { role: 'assistant', reply: JSON.parse(JSON.stringify(reply)) },
    ...reply.calls.map(({ id }) => ({ role: 'tool' as const, callId: id, text, isError })),
  ];
}
