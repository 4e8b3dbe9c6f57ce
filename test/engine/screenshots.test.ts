import { expect, it } from '@jest/globals';
import { ImagesRefused } from '../../src/core/ports/model.js';
import type { Image } from '../../src/core/task.js';
import { memoryStore, play, roundsUp, scriptedModel, type Turn, uses, writesTest } from '../support/engine.js';

const images: Image[] = [{ mediaType: 'image/png', base64: 'c2NyZWVuc2hvdA'.repeat(100_000) }];
const task = { body: 'It looks wrong.', images };
const findsItVague = uses('classify', { kind: 'vague' });
const countsIn = (requests: readonly { images?: readonly Image[] }[]) =>
  requests.map((request) => request.images?.length);

it('shows them to every conversation that sees the issue, and stores them once', async () => {
  const store = memoryStore();
  const { requests, auditorRequests, setupRequests } = await play({
    task,
    store,
    settings: { setupCommands: ['false'] },
    setupTurns: [uses('try_setup', { setup: [], test: 'sh test/run.sh && echo passed' })],
    turns: [uses('classify', { kind: 'testable' }), writesTest, roundsUp],
  });
  expect([requests, auditorRequests, setupRequests].map(countsIn)).toEqual([[1, 1, 1], [1], [0]]);
  expect(store.lines.filter((line) => line.includes('c2NyZWVuc2hvdA'))).toHaveLength(1);
});

it('sends none to a model that takes none', async () => {
  const model = { ...scriptedModel([findsItVague]), takesImages: false };
  await play({ task, model });
  expect(countsIn(model.requests)).toEqual([0]);
});

it('goes on without them when they are refused, tells the model, and does not offer them again', async () => {
  const refuses: Turn = () => Promise.reject(new ImagesRefused('model_failed', '', ''));
  const { ending, requests, toldBefore } = await play({
    task: { images },
    turns: [refuses, uses('list_files'), uses('give_up', { reason: 'No.' })],
  });
  expect([ending.outcome, countsIn(requests)]).toEqual(['not_reproduced', [1, 0, 0]]);
  expect(toldBefore(1)).toContain('screenshots could not be sent');
});

it('counts an image as some thousands of tokens, whatever its size', async () => {
  const { requests } = await play({ task, turns: [findsItVague], limits: { tokens: 10_000 } });
  expect(requests[0]?.maxOutputTokens).toBeLessThan(5000);
});
