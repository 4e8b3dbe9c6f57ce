import { expect, it } from '@jest/globals';
import nock from 'nock';
import { ContextOverflow, ModelUnusable } from '../../../src/core/ports/model.js';
import { chooseModel } from '../../../src/runtime/model.js';
import { ORIGIN, requestOf } from './conversation.js';
import { serve, useNock } from './intercept.js';
import { chatReply } from './replies.js';

useNock();

interface Case {
  /** What `/api/ps` says, if it says anything. */
  context?: number;
  declared?: string;
  words: number;
  counted?: number;
}

async function outcomeOf({ context, declared, words, counted = words }: Case) {
  serve({ body: { ...chatReply({ content: 'Hi.' }, 'stop'), usage: { prompt_tokens: counted } } });
  const models = [
    { name: 'other:latest', context_length: 2048 },
    { name: 'coder:latest', context_length: context },
  ];
  nock(ORIGIN)
    .get('/api/ps')
    .reply(context ? 200 : 404, context ? { models } : '404 page not found');
  const model = await chooseModel({
    PATCHPILOT_PROVIDER: 'ollama',
    PATCHPILOT_MODEL: 'coder',
    PATCHPILOT_MODEL_CONTEXT: declared,
    OLLAMA_HOST: ORIGIN,
  });
  const request = requestOf({ role: 'user', text: 'word '.repeat(words) });
  return model?.complete(request, new AbortController().signal).catch((error) => error);
}

it.each<Case>([
  { context: 64_000, words: 10_000 },
  { context: 64_000, words: 10_000, counted: 2500 },
  { context: 8192, declared: '8192', words: 100 },
  { words: 10_000 },
])('takes the reply where all was read: %j', async (server) => {
  expect(await outcomeOf(server)).toMatchObject({ text: 'Hi.' });
});

it.each<Case>([
  { context: 4096, words: 10 },
  { context: 4096, declared: '64000', words: 10 },
  { words: 10_000, counted: 4096 },
])('stops with the remedy where the context is too small: %j', async (server) => {
  const error = await outcomeOf(server);
  expect(error).toBeInstanceOf(ModelUnusable);
  expect(error.remedy).toContain('OLLAMA_CONTEXT_LENGTH=64000');
});

it('throws away the reply to a conversation that has outgrown a large context', async () => {
  expect(await outcomeOf({ context: 32_768, words: 40_000, counted: 30_000 })).toBeInstanceOf(ContextOverflow);
});
