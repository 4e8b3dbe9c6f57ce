import { describe, expect, it } from '@jest/globals';
import { calcPrice } from '@pydantic/genai-prices';
import type { Usage } from '../../src/core/ports/model.js';
import type { Environment } from '../../src/runtime/environment.js';
import { chooseModel, warningOnPrice } from '../../src/runtime/model.js';
import { readSettings } from '../../src/runtime/settings.js';
import { startModelServer } from '../support/model-server.js';

const BOTH_KEYS = { OPENAI_API_KEY: 'key-of-openai', ANTHROPIC_API_KEY: 'key-of-anthropic' };

/** The request that a model chosen by these settings makes, with its endpoint on this machine. */
async function requestUnder(env: Environment, provider: string) {
  const server = await startModelServer(() => ({ text: 'Hello.' }));
  try {
    const model = await chooseModel({ ...env, PATCHPILOT_BASE_URL: server.baseUrl(provider) });
    const messages = [{ role: 'user', text: 'Hello?' }] as const;
    await model?.complete(
      { system: 'Be brief.', messages, tools: [], maxOutputTokens: 100 },
      new AbortController().signal,
    );
    return server.requests[0];
  } finally {
    await server.stop();
  }
}

describe('chooseModel', () => {
  it('has no model without a key', async () => {
    expect(await chooseModel({ PATCHPILOT_MODEL: 'large' })).toBeNull();
  });

  it.each([
    ['openai', { OPENAI_API_KEY: 'key-of-openai' }, 'responses', 'key-of-openai'],
    ['anthropic', { ANTHROPIC_API_KEY: 'key-of-anthropic' }, 'anthropic', 'key-of-anthropic'],
    ['openai', BOTH_KEYS, 'responses', 'key-of-openai'],
    ['anthropic', { ...BOTH_KEYS, PATCHPILOT_PROVIDER: 'Anthropic' }, 'anthropic', 'key-of-anthropic'],
    ['openai', { ...BOTH_KEYS, PATCHPILOT_API_KEY: 'key-of-ours' }, 'responses', 'key-of-ours'],
    ['compatible', { PATCHPILOT_MODEL: 'small', PATCHPILOT_API_KEY: 'key-of-ours' }, 'chat', 'key-of-ours'],
    ['compatible', { ...BOTH_KEYS, PATCHPILOT_PROVIDER: 'compatible', PATCHPILOT_MODEL: 'small' }, 'chat', undefined],
  ])('chooses %s for %j, and sends no other key', async (provider, env, protocol, key) => {
    const request = await requestUnder(env, provider);

    expect(request?.protocol).toBe(protocol);
    expect(
      JSON.stringify(request?.headers)
        .match(/key-of-\w+/g)
        ?.join(),
    ).toBe(key);
  });

  it.each<[Environment, string]>([
    [{ PATCHPILOT_PROVIDER: 'acme' }, 'no provider named "acme"'],
    [{ PATCHPILOT_PROVIDER: 'anthropic', OPENAI_API_KEY: 'key' }, 'anthropic needs a key'],
    [{ PATCHPILOT_API_KEY: 'key' }, 'not whose key it is'],
    [{ PATCHPILOT_BASE_URL: 'http://127.0.0.1:1/v1' }, 'has no default model'],
    [{ PATCHPILOT_PROVIDER: 'compatible', PATCHPILOT_MODEL: 'small' }, 'needs a base URL'],
    [{ ...BOTH_KEYS, PATCHPILOT_MODEL_IMAGES: 'yes' }, 'PATCHPILOT_MODEL_IMAGES is "yes"'],
    ...['3', '3,', '3,-1', '3 15', 'a,b', '1,2,3,4,5'].map((price): [Environment, string] => [
      { ...BOTH_KEYS, PATCHPILOT_MODEL_PRICE: price },
      `PATCHPILOT_MODEL_PRICE is "${price}"`,
    ]),
  ])('refuses %j', async (env, words) => {
    await expect(chooseModel(env)).rejects.toMatchObject({
      code: 'config_invalid',
      message: expect.stringContaining(words),
    });
  });
});

const OWN_SERVER = { PATCHPILOT_BASE_URL: 'http://127.0.0.1:1/v1', PATCHPILOT_MODEL: 'gpt-5' };

it.each([
  [{ OPENAI_API_KEY: 'key' }, true],
  [{ ANTHROPIC_API_KEY: 'key' }, true],
  [OWN_SERVER, false],
  [{ ...OWN_SERVER, PATCHPILOT_MODEL_IMAGES: 'True' }, true],
  [{ OPENAI_API_KEY: 'key', PATCHPILOT_MODEL_IMAGES: 'false' }, false],
])('knows whether the model of %j takes images', async (env, takesImages) => {
  expect(await chooseModel(env)).toMatchObject({ takesImages });
});

describe("a model's price", () => {
  const USED: Usage = { inputTokens: 10_000, cacheReadTokens: 6000, cacheWriteTokens: 1000, outputTokens: 500 };
  const costUnder = async (env: Environment) => (await chooseModel({ ...BOTH_KEYS, ...env }))?.price?.(USED) ?? null;

  it.each([
    ['openai', 'gpt-5'],
    ['anthropic', 'claude-sonnet-4-5'],
  ])("is %s's listed one for %s, with cached input at its own", async (providerId, model) => {
    const usage = { input_tokens: 10_000, cache_read_tokens: 6000, cache_write_tokens: 1000, output_tokens: 500 };
    expect(await costUnder({ PATCHPILOT_PROVIDER: providerId, PATCHPILOT_MODEL: model })).toBe(
      calcPrice(usage, model, { providerId })?.total_price,
    );
  });

  it.each([
    ['2,10', 0.025],
    ['$2, $10, $0.5', 0.016],
    ['2,10,.5,4', 0.018],
    ['0,0', 0],
  ])("is the operator's %j, over the listed one", async (price, usd) => {
    expect(await costUnder({ PATCHPILOT_MODEL: 'gpt-5', PATCHPILOT_MODEL_PRICE: price })).toBeCloseTo(usd, 9);
  });

  it.each([
    ['a model that is not listed', { PATCHPILOT_MODEL: 'acme-9' }],
    ['a model that is not paid by the token', { PATCHPILOT_MODEL: 'whisper-1' }],
    ["a provider's protocol on another server", OWN_SERVER],
    ['a compatible server', { ...OWN_SERVER, PATCHPILOT_PROVIDER: 'compatible' }],
  ])('is unknown for %s', async (_, env) => {
    expect(await costUnder(env)).toBeNull();
  });

  it.each([
    [
      { PATCHPILOT_MAX_USD: '1', PATCHPILOT_MONTHLY_USD: '9' },
      expect.stringContaining('PATCHPILOT_MAX_USD and PATCHPILOT_MONTHLY_USD cannot hold'),
    ],
    [{ PATCHPILOT_MONTHLY_TOKENS: '9' }, null],
    [{ PATCHPILOT_MAX_USD: '1', PATCHPILOT_MODEL_PRICE: '2,10' }, null],
  ])('is missed at start only if a limit in dollars needs it: %j', async (limits, warning) => {
    const env = { ...OWN_SERVER, ...limits };
    expect(warningOnPrice(await chooseModel(env), readSettings(env, '/here'))).toEqual(warning);
  });
});
