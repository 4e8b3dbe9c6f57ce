import { expect, it } from '@jest/globals';
import { Entrant, entrantsFor } from '../../src/bench/entrant.js';
import { PatchPilotError } from '../../src/core/errors.js';

const GATEWAY = { PATCHPILOT_BASE_URL: 'http://127.0.0.1:1/v1', PATCHPILOT_API_KEY: 'gateway-key' };

it('takes a name for a model of the configured provider, unless it starts with a provider', async () => {
  const entrants = await entrantsFor(['None', 'a', 'acme/b', 'compatible/a', 'compatible/openai/c'], GATEWAY);

  expect(entrants.map(({ name }) => name)).toEqual([
    'none',
    'compatible/a',
    'compatible/acme/b',
    'compatible/openai/c',
  ]);
});

it("does not give one provider's key or endpoint to another", async () => {
  await expect(entrantsFor(['anthropic/a'], GATEWAY)).rejects.toThrow('The provider anthropic needs a key.');
});

it('gives the configured price to the configured model alone', async () => {
  const entrants = await entrantsFor(['a', 'b'], { ...GATEWAY, PATCHPILOT_MODEL: 'b', PATCHPILOT_MODEL_PRICE: '1,2' });

  expect(entrants.map(({ model }) => model?.price !== null)).toEqual([false, true]);
});

it("lets no fallback do a model's work", async () => {
  const entrants = await entrantsFor([], { ...GATEWAY, PATCHPILOT_MODEL: 'a', PATCHPILOT_FALLBACK_MODEL: 'b' });

  expect(entrants).toMatchObject([{ name: 'compatible/a', model: { fallback: undefined } }]);
});

it('stops a model at its third failure in a row', async () => {
  const complete = () => Promise.reject(new PatchPilotError('model_failed', 'It is down.', 'Wait.'));
  const entrant = new Entrant({ name: 'a/b', takesImages: false, price: null, complete });
  const request = { system: '', messages: [], tools: [], maxOutputTokens: 1 };
  const seen = [];

  for (let call = 0; call < 3; call++) {
    await expect(entrant.model?.complete(request, new AbortController().signal)).rejects.toThrow('It is down.');
    seen.push(entrant.stopped);
  }

  expect(seen).toEqual([null, null, 'It is down. Wait.']);
});
