import { describe, expect, it } from '@jest/globals';
import type { Environment } from '../../src/runtime/environment.js';
import { chooseModel } from '../../src/runtime/model.js';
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

  it.each([
    [{ PATCHPILOT_PROVIDER: 'acme' }, 'no provider named "acme"'],
    [{ PATCHPILOT_PROVIDER: 'anthropic', OPENAI_API_KEY: 'key' }, 'anthropic needs a key'],
    [{ PATCHPILOT_API_KEY: 'key' }, 'not whose key it is'],
    [{ PATCHPILOT_BASE_URL: 'http://127.0.0.1:1/v1' }, 'has no default model'],
    [{ PATCHPILOT_PROVIDER: 'compatible', PATCHPILOT_MODEL: 'small' }, 'needs a base URL'],
  ])('refuses %j', async (env, words) => {
    await expect(chooseModel(env)).rejects.toMatchObject({
      code: 'config_invalid',
      message: expect.stringContaining(words),
    });
  });
});
