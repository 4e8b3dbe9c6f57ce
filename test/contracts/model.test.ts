import { afterEach, describe, expect, it } from '@jest/globals';
import {
  ContextOverflow,
  ImagesRefused,
  type Message,
  type Model,
  ModelUnavailable,
  ModelUnusable,
  modelReplySchema,
  ToolsRefused,
} from '../../src/core/ports/model.js';
import { chooseModel, configuredProvider, PROVIDERS, probeModel } from '../../src/runtime/model.js';
import { answered, clock, KEY, modelOf, QUESTION, requestOf } from '../adapters/models/conversation.js';
import { ERRORS, MANNERS } from '../adapters/models/manners.js';
import { USAGE } from '../adapters/models/replies.js';
import { type Answer, type ModelServer, startModelServer } from '../support/model-server.js';

const READ_TWO: Answer = {
  text: 'Reading both.',
  calls: [
    { name: 'read', arguments: { path: 'a.js' } },
    { name: 'read', arguments: { path: 'é 🧪.js' } },
  ],
};

const FAILURES = {
  'wrong key': [ModelUnusable, /rejected the API key/, 1],
  'no credit': [ModelUnusable, /out of credit/, 1],
  'unknown model': [ModelUnusable, /does not know this model/, 1],
  overflow: [ContextOverflow, /too long|more tokens than/, 1],
  'no tools': [ToolsRefused, /takes no tools/, 1],
  'rate limit': [ModelUnavailable, /rate limit/, 4],
  overload: [ModelUnavailable, /overloaded/, 4],
} as const;

it('knows the manner of every provider', () => {
  expect(Object.keys(MANNERS).sort()).toEqual(PROVIDERS.map(({ name }) => name).sort());
});

describe.each(PROVIDERS)('the Model port, for $name', ({ name, keyVariables, defaultModel }) => {
  let server: ModelServer;
  afterEach(() => server.stop());

  async function start(...answers: Answer[]) {
    server = await startModelServer(() => answers.shift() ?? { text: 'Fixed.' }, MANNERS[name]);
    clock.startAfresh();
    const model = await modelOf(name, { baseUrl: server.baseUrl(name) });
    const ask = (...messages: Message[]) => model.complete(requestOf(...messages), new AbortController().signal);
    return { model, ask };
  }

  it('is named by its provider and model', async () => {
    expect((await start()).model.name).toBe(`${name}/test-model`);
  });

  it.each(keyVariables.length > 0 ? keyVariables : ['its name'])('is set up by %s alone', async (variable) => {
    await start();
    const needsKey = keyVariables.length > 0;
    const env = needsKey ? { [variable]: KEY } : { PATCHPILOT_PROVIDER: name };
    expect(configuredProvider(env)?.name).toBe(name);
    const model = await chooseModel({
      ...env,
      ...(!defaultModel && { PATCHPILOT_MODEL: 'own' }),
      PATCHPILOT_PROVIDER: name,
      PATCHPILOT_BASE_URL: server.baseUrl(name),
    });
    expect(model?.name).toBe(`${name}/${defaultModel ?? 'own'}`);
    expect(model && (await probeModel(model, new AbortController().signal))).toMatchObject(USAGE);
    expect(JSON.stringify(server.requests[0]?.headers).includes(KEY)).toBe(needsKey);
  });

  it.each(ERRORS.flatMap(([provider, ...error]) => (provider === name ? [error] : [])))(
    'understands its words for: %s (%i)',
    async (meaning, status, body) => {
      const [Failure, words, tries] = FAILURES[meaning];
      const error = await (await start(...Array<Answer>(4).fill({ status, body }))).ask().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(Failure);
      expect([error.message, server.requests.length]).toEqual([expect.stringMatching(words), tries]);
    },
  );

  it('answers a request with no tools', async () => {
    const { model } = await start();
    const reply = await model.complete({ ...requestOf(), tools: [] }, new AbortController().signal);
    expect(reply.text).toBe('Fixed.');
    expect(JSON.parse(server.requests[0]?.rawBody ?? '')).not.toHaveProperty('tools');
  });

  it('only adds to the end of what it sent before', async () => {
    const { ask } = await start(READ_TWO, READ_TWO);
    const first = answered(await ask());
    await ask(...first, ...answered(await ask(...first)));
    const [, before, after] = server.requests.map(({ rawBody }) => {
      const { messages, input, ...rest } = JSON.parse(rawBody);
      return { rest, turns: messages ?? input };
    });
    expect({ ...after, turns: after?.turns.slice(0, before?.turns.length) }).toEqual(before);
  });

  it('returns text, calls in order, and usage that counts cached tokens', async () => {
    const { ask } = await start(READ_TWO);
    expect(await ask()).toMatchObject({
      text: 'Reading both.',
      calls: [
        { name: 'read', arguments: '{"path":"a.js"}' },
        { name: 'read', arguments: '{"path":"é 🧪.js"}' },
      ],
      ending: 'complete',
      usage: USAGE,
    });
    expect(server.requests).toMatchObject([{ system: 'Fix bugs.', messages: [QUESTION], tools: ['read'] }]);
  });

  describe('with images', () => {
    const images = [
      { mediaType: 'image/png', base64: 'b25l' },
      { mediaType: 'image/webp', base64: 'dHdv' },
    ] as const;
    const show = (model: Model, ...messages: Message[]) =>
      model.complete({ ...requestOf(...messages), images }, new AbortController().signal);

    it('sends them in order with the first message, and with no other', async () => {
      const { model } = await start({ text: 'Hm.' });
      await show(model, ...answered(await show(model)), { role: 'user', text: 'Go on.' });
      expect(server.requests).toMatchObject([{ images, messages: [QUESTION] }, { images }]);
      expect(server.requests[1]?.rawBody.match(/b25l/g)).toHaveLength(1);
    });

    it.each([
      [400, true],
      [404, true],
      [413, true],
      [500, true],
      [401, false],
      [429, false],
    ])('says whether they may be the cause of a %i', async (status, isBlamed) => {
      const { model } = await start(...Array<Answer>(4).fill({ status }));
      const error = await show(model).catch((thrown) => thrown);
      expect([error.code, error instanceof ImagesRefused]).toEqual(['model_failed', isBlamed]);
    });

    it('does not blame them for an outage once they have been taken, nor where there are none', async () => {
      const { model, ask } = await start({ status: 400 }, READ_TWO, ...Array<Answer>(4).fill({ status: 500 }));
      await expect(ask()).rejects.not.toBeInstanceOf(ImagesRefused);
      await expect(show(model, ...answered(await show(model)))).rejects.not.toBeInstanceOf(ImagesRefused);
    });
  });

  it('says how much of the input came from the cache', async () => {
    const { usage } = await (await start()).ask();
    expect([usage.cacheReadTokens, usage.cacheWriteTokens]).toEqual([60, name === 'anthropic' ? 30 : undefined]);
  });

  it('returns a reply that JSON keeps whole', async () => {
    const reply = await (await start(READ_TWO)).ask();
    expect(modelReplySchema.parse(JSON.parse(JSON.stringify(reply)))).toEqual(reply);
  });

  it('goes on after tool results and a user message', async () => {
    const { ask } = await start(READ_TWO);
    const reply = await ask(...answered(await ask()), { role: 'user', text: 'Two steps left.' });
    expect(reply).toMatchObject({ text: 'Fixed.', calls: [], ending: 'complete' });
    expect(server.requests[1]?.messages).toEqual([
      QUESTION,
      { role: 'assistant', text: 'Reading both.' },
      { role: 'tool', text: 'Done.' },
      { role: 'tool', text: 'Done.' },
      { role: 'user', text: 'Two steps left.' },
    ]);
  });

  it('goes on after a reply with nothing in it', async () => {
    const { ask } = await start({});
    const empty = await ask();
    expect(empty).toMatchObject({ text: '', calls: [] });
    expect(await ask(...answered(empty), { role: 'user', text: 'Go on.' })).toMatchObject({ text: 'Fixed.' });
  });

  it.each([
    ['', '(empty)'],
    ['half \ud83e', 'half \ufffd'],
  ])('sends the tool result %j as %j', async (text, expected) => {
    const { ask } = await start(READ_TWO);
    await ask(...answered(await ask(), text));
    expect(server.requests[1]?.messages.at(-1)).toEqual({ role: 'tool', text: expected });
  });

  it.each<[string, Message[]]>([
    ['at the end', []],
    ['before a user message', [{ role: 'user', text: 'Go on.' }]],
  ])('fails when a call is left without its result %s', async (_, after) => {
    const { ask } = await start(READ_TWO);
    await expect(ask(...answered(await ask()).slice(0, -1), ...after)).rejects.toMatchObject({
      code: 'model_failed',
      message: expect.stringMatching(/HTTP 400.*without a result/),
    });
  });

  it('gets past a server error', async () => {
    const { ask } = await start({ status: 500 });
    expect(await ask()).toMatchObject({ text: 'Fixed.' });
    expect(server.requests).toHaveLength(2);
  });

  it('sends nothing once the signal has fired', async () => {
    const { model } = await start();
    await expect(model.complete(requestOf(), AbortSignal.abort('cancelled'))).rejects.toBe('cancelled');
    expect(server.requests).toEqual([]);
  });
});

it.each(['openai', 'azure', 'anthropic', 'gemini', 'openrouter', 'deepseek', 'kimi', 'mimo'])(
  'is refused by the stand-in for %s if a turn comes back without its reasoning',
  async (name) => {
    const [forgetful, strict] = [
      await startModelServer(() => READ_TWO),
      await startModelServer(() => ({}), MANNERS[name]),
    ];
    const ask = async (server: ModelServer, ...messages: Message[]) =>
      (await modelOf(name, { baseUrl: server.baseUrl(name) })).complete(
        requestOf(...messages),
        new AbortController().signal,
      );
    try {
      await expect(ask(strict, ...answered(await ask(forgetful)))).rejects.toThrow(
        /HTTP 400.*(reasoning|thinking|signature)/,
      );
    } finally {
      await Promise.all([forgetful.stop(), strict.stop()]);
    }
  },
);
