import { describe, expect, it } from '@jest/globals';
import { calcPrice } from '@pydantic/genai-prices';
import { toolEnv } from '../../src/adapters/sandboxes/host/env.js';
import type { Usage } from '../../src/core/ports/model.js';
import { redactorFor } from '../../src/runtime/logger.js';
import { chooseModel, PROVIDERS, probeModel, warningOnPrice } from '../../src/runtime/model.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { readEndpoint } from '../../src/runtime/settings/model-endpoint.js';
import { readSettings } from '../../src/runtime/settings/settings.js';
import { startModelServer } from '../support/model-server.js';

const BOTH_KEYS = { OPENAI_API_KEY: 'key-of-openai', ANTHROPIC_API_KEY: 'key-of-anthropic' };
const OWN_SERVER = { PATCHPILOT_BASE_URL: 'http://127.0.0.1:1/v1', PATCHPILOT_MODEL: 'gpt-5' };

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
    ['compatible', { PATCHPILOT_MODEL: 'small', GEMINI_API_KEY: 'key-of-gemini' }, 'chat', undefined],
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
    [{ ...OWN_SERVER, PATCHPILOT_BASE_URL: 'localhost:11434/v1' }, 'needs a base URL'],
    [{ ...OWN_SERVER, PATCHPILOT_BASE_URL: 'http://me:secret@127.0.0.1/v1' }, 'holds no user name'],
    [{ OPENAI_API_KEY: 'secret\nsecret' }, 'holds a line break'],
    [{ AZURE_OPENAI_API_KEY: 'key' }, 'azure needs a base URL'],
    [{ GROQ_API_KEY: 'key', PATCHPILOT_API_KEY: 'key' }, 'not whose key it is'],
    [{ ...BOTH_KEYS, PATCHPILOT_MODEL_CONTEXT: '128k' }, 'PATCHPILOT_MODEL_CONTEXT is "128k"'],
    [{ ...BOTH_KEYS, PATCHPILOT_MODEL_TIMEOUT: '0' }, 'PATCHPILOT_MODEL_TIMEOUT is "0"'],
    [{ ...BOTH_KEYS, PATCHPILOT_FALLBACK_MODEL: 'groq/x' }, 'is "groq/x". The provider groq needs a key'],
    [{ ...BOTH_KEYS, ...OWN_SERVER, PATCHPILOT_FALLBACK_MODEL: 'compatible/x' }, 'has no address'],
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

it.each<[Environment, object]>([
  [
    { GROQ_API_KEY: 'a', ANTHROPIC_API_KEY: 'b' },
    { provider: { name: 'anthropic' }, apiKeys: ['b'], silenceMs: 300_000 },
  ],
  [
    { GROQ_API_KEY: 'a', PATCHPILOT_API_KEY: 'b', ...OWN_SERVER },
    { provider: { name: 'compatible' }, apiKeys: ['b'], silenceMs: 600_000 },
  ],
  [
    { OPENAI_API_KEY: ' , ', GROQ_API_KEY_1: 'a' },
    { provider: { name: 'groq' }, apiKeys: ['a'] },
  ],
  [
    { GROQ_API_KEY_10: 'd', GROQ_API_KEY_2: 'c', GROQ_API_KEY: 'a, b,,a', GROQ_API_KEYS: 'e' },
    { apiKeys: ['a', 'b', 'c', 'd', 'e'] },
  ],
  [{ ...BOTH_KEYS, PATCHPILOT_MODEL_TIMEOUT: '7' }, { silenceMs: 7000 }],
  ...['', '/', '/openai/v1/', '/openai/deployments/x/chat/completions?api-version=1'].map(
    (path): [Environment, object] => [
      {
        AZURE_OPENAI_API_KEY: 'a',
        AZURE_OPENAI_ENDPOINT: `https://openai.example${path}`,
        AZURE_OPENAI_DEPLOYMENT: 'ours',
      },
      { baseUrl: 'https://openai.example/openai/v1', model: 'ours' },
    ],
  ),
  [{ AZURE_OPENAI_API_KEY: 'a', AZURE_OPENAI_ENDPOINT: 'https://openai' }, { baseUrl: 'https://openai/openai/v1' }],
  ...[
    [undefined, 'http://localhost:11434/v1'],
    ['0.0.0.0', 'http://127.0.0.1:11434/v1'],
    [':8080', 'http://127.0.0.1:8080/v1'],
    ['box:8080', 'http://box:8080/v1'],
    ['https://box.example/v1/', 'https://box.example/v1'],
  ].map(([OLLAMA_HOST, baseUrl]): [Environment, object] => [
    { PATCHPILOT_PROVIDER: 'ollama', OLLAMA_HOST },
    { baseUrl, apiKeys: [] },
  ]),
])('reads the endpoint from %j', (env, endpoint) => {
  expect(readEndpoint(env)).toMatchObject(endpoint);
});

it.each<[Environment, object]>([
  [{ GROQ_API_KEY: 'a' }, { contextTokens: 131_072, lacksTools: false }],
  [{ GROQ_API_KEY: 'a', PATCHPILOT_MODEL: 'acme-9' }, { contextTokens: undefined }],
  [{ OPENAI_API_KEY: 'a', PATCHPILOT_MODEL: 'gpt-5' }, { contextTokens: 400_000 }],
  [
    { GROQ_API_KEY: 'a', PATCHPILOT_MODEL_CONTEXT: '9000', PATCHPILOT_MODEL_TOOLS: 'False' },
    { contextTokens: 9000, lacksTools: true },
  ],
])('knows the context and the tools of %j', async (env, traits) => {
  expect(await chooseModel(env)).toMatchObject(traits);
});

describe('the fallback model', () => {
  it.each<[string, Environment, string]>([
    ['small', BOTH_KEYS, 'openai/small'],
    ['Anthropic/small', BOTH_KEYS, 'anthropic/small'],
    ['ollama/', BOTH_KEYS, 'ollama/gpt-oss:20b'],
    ['openai/gpt-oss-20b', { GROQ_API_KEY: 'a' }, 'groq/openai/gpt-oss-20b'],
    ['groq/openai/gpt-oss-20b', { GROQ_API_KEY: 'a', ...BOTH_KEYS }, 'groq/openai/gpt-oss-20b'],
    ['nvidia/nemotron', { NVIDIA_API_KEY: 'a' }, 'nvidia/nvidia/nemotron'],
    ['Qwen/Qwen3-Coder', OWN_SERVER, 'compatible/Qwen/Qwen3-Coder'],
  ])('%s, beside %j, is %s', async (PATCHPILOT_FALLBACK_MODEL, env, name) => {
    expect((await chooseModel({ ...env, PATCHPILOT_FALLBACK_MODEL }))?.fallback?.name).toBe(name);
  });

  it("gets neither the first model's keys and endpoint, nor what is said of it", async () => {
    const server = await startModelServer(() => ({ text: 'Hello.' }));
    try {
      const model = await chooseModel({
        ...OWN_SERVER,
        PATCHPILOT_API_KEY: 'key-of-ours',
        PATCHPILOT_API_KEY_2: 'key-of-ours-too',
        PATCHPILOT_MODEL_CONTEXT: '9000',
        PATCHPILOT_MODEL_TOOLS: 'false',
        PATCHPILOT_MODEL_PRICE: '1,1',
        PATCHPILOT_FALLBACK_MODEL: 'ollama/small',
        OLLAMA_HOST: server.baseUrl('ollama'),
      });
      const fallback = model?.fallback;
      expect(fallback).toMatchObject({ contextTokens: undefined, lacksTools: false, price: null });
      if (fallback) await probeModel(fallback, new AbortController().signal);
      expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    } finally {
      await server.stop();
    }
  });
});

it.each([
  [{ OPENAI_API_KEY: 'key' }, true],
  [{ ANTHROPIC_API_KEY: 'key' }, true],
  [OWN_SERVER, false],
  [{ ...OWN_SERVER, PATCHPILOT_MODEL_IMAGES: 'True' }, true],
  [{ OPENAI_API_KEY: 'key', PATCHPILOT_MODEL_IMAGES: 'false' }, false],
])('knows whether the model of %j takes images', async (env, takesImages) => {
  expect(await chooseModel(env)).toMatchObject({ takesImages });
});

it.each(['PATCHPILOT_API_KEY', ...PROVIDERS.flatMap(({ keyVariables }) => keyVariables)])(
  'hides each key in %s, and keeps it from a sandbox on this machine',
  (name) => {
    const keys = ['0123456789ab', '0123456789ab-second', 'third-0123456789', 'fourth-0123456789'];
    const env = { [name]: `${keys[0]}, ${keys[1]}`, [`${name}_2`]: keys[2], [`${name}S`]: keys[3] };
    expect(keys.map(redactorFor(env))).toEqual(Array(4).fill('[redacted]'));
    expect(JSON.stringify(toolEnv(env, undefined))).not.toContain('0123456789');
  },
);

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
    [
      { PATCHPILOT_MAX_USD: '1', PATCHPILOT_MODEL_PRICE: '2,10', PATCHPILOT_FALLBACK_MODEL: 'b' },
      expect.stringContaining('the fallback compatible/b is unknown'),
    ],
  ])('is missed at start only if a limit in dollars needs it: %j', async (limits, warning) => {
    const env = { ...OWN_SERVER, ...limits };
    expect(warningOnPrice(await chooseModel(env), readSettings(env, '/here'))).toEqual(warning);
  });
});
