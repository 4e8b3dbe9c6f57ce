import { afterEach, expect, it, jest } from '@jest/globals';
import { anthropicMessages } from '../../../src/adapters/models/anthropic.js';
import { chatCompletions } from '../../../src/adapters/models/chat.js';
import { untilSilent } from '../../../src/adapters/models/deadline.js';
import { responses } from '../../../src/adapters/models/responses.js';
import { startModelServer } from '../../support/model-server.js';
import { endpointOf, KEY, requestOf } from './conversation.js';

afterEach(() => {
  jest.useRealTimers();
});

it('moves the deadline with each sign of progress', async () => {
  jest.useFakeTimers();
  const aborted = await untilSilent(1000, new AbortController().signal, async ({ signal, onProgress }) =>
    [999, 999, 1000].map((quietMs) => {
      onProgress();
      jest.advanceTimersByTime(quietMs);
      return signal.aborted;
    }),
  );
  expect(aborted).toEqual([false, false, true]);
});

it.each([
  ['openai', responses],
  ['anthropic', anthropicMessages],
  ['compatible', chatCompletions],
])('takes the pieces of a reply from %s for progress', async (name, protocol) => {
  const server = await startModelServer(() => ({ calls: [{ name: 'read', arguments: { path: 'a.js' } }] }));
  const onProgress = jest.fn();
  const exchange = protocol(endpointOf(name, { baseUrl: server.baseUrl(name) }));
  await exchange(requestOf(), { apiKey: KEY, signal: new AbortController().signal, onProgress }).finally(server.stop);
  expect(onProgress.mock.calls.length).toBeGreaterThan(1);
});
