import { expect, it } from '@jest/globals';
import { ModelUnusable } from '../../../src/core/ports/model.js';
import { modelOf, requestOf } from './conversation.js';
import { serve, useNock } from './intercept.js';
import { chatReply } from './replies.js';

useNock();

const refusal = (message: string) => ({ status: 400, body: { error: { message } } });
const request = { ...requestOf(), maxOutputTokens: 16_000 };
const { signal } = new AbortController();

it.each([
  'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
  '`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window`',
  'max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens',
  'max_tokens is too large: 16000. This model supports at most 8192 completion tokens',
])('asks for shorter replies from then on, after: %s', async (words) => {
  const sent = serve(refusal(words), { body: chatReply({ content: 'Hi.' }, 'stop') });
  const model = await modelOf('compatible');
  await model.complete(request, signal);
  await model.complete(request, signal);
  expect(sent.map(({ body }) => body.max_tokens)).toEqual([16_000, 8000, 8000]);
});

it('gives up on a model that has no room for an edit', async () => {
  const sent = serve(refusal('Range of max_tokens should be [1, 1024]'));
  await expect((await modelOf('compatible')).complete(request, signal)).rejects.toThrow(ModelUnusable);
  expect(sent.map(({ body }) => body.max_tokens)).toEqual([16_000, 8000, 4000, 2000]);
});
