import { createModel, PROVIDERS } from '../../../src/adapters/models/providers.js';
import type { Message, Model, ModelReply, ModelRequest } from '../../../src/core/ports/model.js';

export const ORIGIN = 'http://127.0.0.1:4010';
export const KEY = 'sk-Qz7vXw3JpK9mTb5R';
export const PROVIDER_NAMES = PROVIDERS.map(({ name }) => name);
export const READ_TOOL = {
  name: 'read',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
};
export const QUESTION: Message = { role: 'user', text: 'Why is the last page missing?' };

export function modelOf(name: string, settings: Partial<Parameters<typeof createModel>[0]> = {}): Promise<Model> {
  const provider = PROVIDERS.find((row) => row.name === name);
  if (!provider) throw new Error(`There is no provider ${name}.`);
  return createModel({ provider, model: 'test-model', apiKey: KEY, baseUrl: `${ORIGIN}/v1`, ...settings });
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
