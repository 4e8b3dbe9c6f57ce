import { describe, expect, it } from '@jest/globals';
import { ModelUnavailable, ModelUnusable } from '../../../src/core/ports/model.js';
import { clock, modelOf, requestOf } from './conversation.js';
import { type Served, serve, useNock } from './intercept.js';
import { chatReply } from './replies.js';

useNock();

const OK: Served = { body: chatReply({ content: 'Hi.' }, 'stop') };
const limited = (after = '', message = 'Slow down.'): Served => ({
  status: 429,
  body: { error: { message } },
  headers: { 'retry-after': after },
});
const NO_CREDIT: Served = { ...limited(), body: { error: { code: 'insufficient_quota' } } };

let models = 0;

/** Each call makes its model anew, as another run would. */
function start(apiKeys: string[], ...replies: [Served, ...Served[]]) {
  const sent = serve(...replies);
  const model = `model-${models++}`;
  return {
    ask: async (system = 'One conversation.') =>
      (await modelOf('groq', { apiKeys, model })).complete({ ...requestOf(), system }, new AbortController().signal),
    used: () => sent.map(({ headers }) => headers.authorization?.replace('Bearer ', '')).join(' '),
  };
}

describe('several keys', () => {
  it('go to conversations in turn, and each conversation keeps its own', async () => {
    const { ask, used } = start(['a', 'b'], OK);
    for (const conversation of ['one', 'one', 'two', 'three', 'two', 'one']) await ask(conversation);
    expect(used()).toBe('a a b a b a');
  });

  it.each([
    ['a minute after a rate limit', limited(), 60_000],
    ['a minute when its credit has run out', NO_CREDIT, 60_000],
    ['as long as the header says', limited('300'), 300_000],
    ['as long as the message says', limited('', 'Please try again in 1m2.5s.'), 62_500],
  ])('rest one of them %s, in every run', async (_, refusal, restMs) => {
    const { ask, used } = start(['a', 'b'], refusal, OK);
    await ask('one');
    clock.time += restMs - 1;
    for (const conversation of ['two', 'three']) await ask(conversation);
    clock.time += 1;
    for (const conversation of ['four', 'five']) await ask(conversation);
    expect([used(), clock.sleeps]).toEqual(['a b b b b a', []]);
  });

  it('wait for the first that is ready when all are resting', async () => {
    const { ask, used } = start(['a', 'b'], limited('40'), limited('9'), OK);
    await ask();
    expect([used(), clock.sleeps]).toEqual(['a b b', [9000]]);
  });

  it('are all tried, however many there are', async () => {
    const { ask, used } = start([...'abcdef'], limited(), ...Array<Served>(4).fill(limited()), OK);
    await ask();
    expect(used()).toBe('a b c d e f');
  });

  it('send nothing while all must rest for long', async () => {
    const { ask, used } = start(['a', 'b'], limited('3600'));
    await expect(ask()).rejects.toBeInstanceOf(ModelUnavailable);
    await expect(ask()).rejects.toThrow('rate limit');
    expect(used()).toBe('a b');
  });

  it('stop at once when none has credit, and work again as soon as one has', async () => {
    const { ask, used } = start(['a', 'b'], NO_CREDIT, NO_CREDIT, OK);
    await expect(ask()).rejects.toBeInstanceOf(ModelUnusable);
    await ask();
    expect([used(), clock.sleeps]).toEqual(['a b b', []]);
  });

  it('stop at a wrong one, and say which it is', async () => {
    const { ask } = start(['a', 'b', 'c'], limited(), { status: 401, body: {} });
    await expect(ask()).rejects.toThrow('rejected API key 2 of 3');
  });

  it('are all kept out of an error that quotes them', async () => {
    const keys = ['Qz7vXw3JpK9m', 'Hn4cLd8YfG2s'];
    const { ask } = start(keys, { status: 400, body: { error: { message: `Bad: ${keys.join(' and ')}` } } });
    await expect(ask()).rejects.toThrow('Bad: [hidden] and [hidden]');
  });
});

describe('one key', () => {
  it.each([
    [limited('1'), 1000],
    [limited('', 'Please retry in 34.5s.'), 34_500],
    [limited('', 'Please try again in 20ms.'), 20],
  ])('is tried again after the wait in %j', async (refusal, waitMs) => {
    await start(['a'], refusal, OK).ask();
    expect(clock.sleeps).toEqual([waitMs]);
  });

  it('is tried for over a minute when no wait is named', async () => {
    await expect(start(['a'], limited()).ask()).rejects.toBeInstanceOf(ModelUnavailable);
    expect(clock.sleeps).toEqual([2000, 10_000, 50_000]);
  });

  it('stops at once with no credit', async () => {
    const { ask, used } = start(['a'], NO_CREDIT);
    await expect(ask()).rejects.toThrow('the account has run out of credit');
    expect([used(), clock.sleeps]).toEqual(['a', []]);
  });
});
