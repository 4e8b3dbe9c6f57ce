import { execFileSync } from 'node:child_process';
import { afterEach, describe, expect, it } from '@jest/globals';
import { KEY, modelOf, requestOf, SPEAKERS } from './conversation.js';
import { serve, useNock } from './intercept.js';

useNock();

describe('the providers', () => {
  it('load no SDK until a model is made, and then only its own', () => {
    const hook = `export function resolve(name, context, next) {
      if (name === 'openai' || name === '@anthropic-ai/sdk') throw new Error('loaded ' + name);
      return next(name, context);
    }`;
    const script = `(await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
      const { chooseModel } = await import('./src/runtime/model.ts');
      for (const PATCHPILOT_PROVIDER of ${JSON.stringify(SPEAKERS)}) {
        await chooseModel({ PATCHPILOT_PROVIDER, PATCHPILOT_MODEL: 'm', PATCHPILOT_BASE_URL: 'http://127.0.0.1:1' }).catch((e) => console.log(e.message));
      }`;
    const output = execFileSync(process.execPath, ['--import=tsx', '--input-type=module', '--eval', script]);
    expect(String(output)).toBe('loaded openai\nloaded @anthropic-ai/sdk\nloaded openai\n');
  });
});

describe.each(SPEAKERS)('%s, among settings meant for others', (name) => {
  const { env } = process;
  afterEach(() => {
    process.env = env;
  });

  it.each([KEY, undefined])('sends the key it was given (%s) and nothing from the environment', async (apiKey) => {
    const foreign = {
      ...env,
      OPENAI_API_KEY: 'foreign',
      OPENAI_ADMIN_KEY: 'foreign',
      OPENAI_ORG_ID: 'foreign',
      OPENAI_PROJECT_ID: 'foreign',
      OPENAI_BASE_URL: 'http://127.0.0.1:1/foreign',
      OPENAI_CUSTOM_HEADERS: 'Authorization: Bearer foreign\nX-Extra: foreign',
      ANTHROPIC_API_KEY: 'foreign',
      ANTHROPIC_AUTH_TOKEN: 'foreign',
      ANTHROPIC_BASE_URL: 'http://127.0.0.1:1/foreign',
      ANTHROPIC_CUSTOM_HEADERS: 'Authorization: Bearer foreign\nX-Extra: foreign',
    };
    process.env = foreign;
    const sent = serve({ status: 401, body: {} });
    const model = await modelOf(name, { apiKeys: apiKey ? [apiKey] : [] });

    await expect(model.complete(requestOf(), new AbortController().signal)).rejects.toThrow(
      apiKey ? 'rejected the API key' : 'none is set',
    );
    expect(sent.map(({ headers }) => headers.authorization)).toEqual([apiKey && `Bearer ${apiKey}`]);
    expect(JSON.stringify(sent)).not.toContain('foreign');
    expect(process.env).toBe(foreign);
  });
});
