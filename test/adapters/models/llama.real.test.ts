import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import {
  ContextOverflow,
  type Message,
  type Model,
  type ModelRequest,
  ModelUnusable,
  type ToolCall,
  ToolsRefused,
} from '../../../src/core/ports/model.js';
import { chooseModel, probeModel } from '../../../src/runtime/model.js';
import type { Environment } from '../../../src/runtime/settings/environment.js';
import { describeNeeding } from '../../support/needs.js';
import { answered, KEY, READ_TOOL } from './conversation.js';
import { outputText, USAGE } from './replies.js';

const { PATCHPILOT_TEST_LLAMA_SERVER: program = '', PATCHPILOT_TEST_LLAMA_MODEL: weights = '' } = process.env;
const TEMPLATE = fileURLToPath(new URL('tools.jinja', import.meta.url));
const { signal } = new AbortController();

/** A call and an answer in each protocol's own form. The server speaks all three. */
const TURNS = {
  compatible: {
    call: ({ id, ...call }: ToolCall) => ({ tool_calls: [{ id, function: call }] }),
    answer: (content: string) => ({ content }),
  },
  openai: {
    call: ({ id, ...call }: ToolCall) => [{ type: 'function_call', call_id: id, ...call }],
    answer: (text: string) => [outputText(text)],
  },
  anthropic: {
    call: ({ id, name, arguments: json }: ToolCall) => [{ type: 'tool_use', id, name, input: JSON.parse(json) }],
    answer: (text: string) => [{ type: 'text', text }],
  },
};
type Speaker = keyof typeof TURNS;
const SPEAKERS = Object.keys(TURNS) as Speaker[];

/** So small a model calls a tool only after examples. */
function openingFor(speaker: Speaker): Message[] {
  const turn = (raw: unknown, ...calls: ToolCall[]) => ({
    text: '',
    calls,
    ending: 'complete' as const,
    usage: USAGE,
    raw,
  });
  const examples = Object.entries({ a: 'red', b: 'green', c: 'blue' }).flatMap(([id, colour]): Message[] => {
    const call = { id, name: 'read', arguments: `{"path":"${id}.js"}` };
    return [
      { role: 'user', text: `Read ${id}.js` },
      ...answered(turn(TURNS[speaker].call(call), call), `The colour is ${colour}.`),
      ...answered(turn(TURNS[speaker].answer(`It says ${colour}.`))),
    ];
  });
  return [...examples, { role: 'user', text: 'Read pager.js' }];
}

describeNeeding('llama', "llama.cpp's server", () => {
  const servers: ChildProcess[] = [];
  let baseUrl: string;

  async function startServer(...flags: string[]): Promise<string> {
    const fixed = [
      '--port',
      '0',
      '--ctx-size',
      '1024',
      '--parallel',
      '1',
      '--threads',
      '1',
      '--temp',
      '0',
      '--no-warmup',
    ];
    const server = spawn(program, ['--model', weights, '--api-key', KEY, ...fixed, ...flags], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    servers.push(server);
    let log = '';
    return new Promise((resolve, reject) => {
      server.on('error', reject).on('exit', () => reject(new Error(log)));
      server.stderr.on('data', (data) => {
        log += data;
        const origin = /server is listening on (http:\S+)\s/.exec(log)?.[1];
        if (origin) resolve(`${origin}/v1`);
      });
    });
  }

  async function modelWith(env: Environment): Promise<Model> {
    const model = await chooseModel({
      PATCHPILOT_BASE_URL: baseUrl,
      PATCHPILOT_API_KEY: KEY,
      PATCHPILOT_MODEL: 'tiny',
      ...env,
    });
    if (!model) throw new Error('No model was chosen.');
    return model;
  }

  async function ask(speaker: Speaker, messages: Message[], changes: Partial<ModelRequest> = {}) {
    const model = await modelWith({ PATCHPILOT_PROVIDER: speaker });
    return model.complete(
      { system: 'Read files.', messages, tools: [READ_TOOL], maxOutputTokens: 60, ...changes },
      signal,
    );
  }

  beforeAll(async () => {
    baseUrl = await startServer('--jinja', '--chat-template-file', TEMPLATE);
  }, 120_000);

  afterAll(() => Promise.all(servers.map((server) => server.kill('SIGKILL') && once(server, 'exit'))));

  it.each(SPEAKERS)(
    'as %s, calls a tool, answers from its result, and uses its cache',
    async (speaker) => {
      const opening = openingFor(speaker);
      const first = await ask(speaker, opening);
      expect(first).toMatchObject({ ending: 'complete', calls: [{ name: 'read' }] });
      expect(JSON.parse(first.calls[0]?.arguments ?? '')).toEqual({ path: 'pager.js' });

      const second = await ask(speaker, [...opening, ...answered(first, 'The colour is purple.')]);
      expect(second).toMatchObject({ ending: 'complete', calls: [], text: expect.stringContaining('purple') });
      expect(second.usage.cacheReadTokens).toBeGreaterThanOrEqual(first.usage.inputTokens);
    },
    120_000,
  );

  it('goes on after a call that was cut off', async () => {
    const opening = openingFor('compatible');
    const half = await ask('compatible', opening, { maxOutputTokens: 20 });
    expect(half).toMatchObject({ ending: 'cut_off', calls: [{ name: 'read' }], usage: { outputTokens: 20 } });
    const next = await ask('compatible', [...opening, ...answered(half, 'Cut off.')], { maxOutputTokens: 1 });
    expect(next.usage.inputTokens).toBeGreaterThan(half.usage.inputTokens);
  }, 120_000);

  it('answers a request with no tools', async () => {
    const reply = await ask('compatible', [{ role: 'user', text: 'What is the capital of France?' }], {
      tools: [],
      maxOutputTokens: 12,
    });
    expect(reply.text).toContain('Paris');
  }, 120_000);

  it.each(SPEAKERS)('as %s, is understood when the request outgrows its context', async (speaker) => {
    await expect(ask(speaker, [{ role: 'user', text: 'word '.repeat(2000) }])).rejects.toBeInstanceOf(ContextOverflow);
  });

  it('is understood when the key is wrong', async () => {
    await expect(probeModel(await modelWith({ PATCHPILOT_API_KEY: 'wrong' }), signal)).rejects.toBeInstanceOf(
      ModelUnusable,
    );
  });

  it('is understood when it was started without support for tools', async () => {
    const plain = await modelWith({
      PATCHPILOT_BASE_URL: await startServer('--no-jinja', '--chat-template', 'chatml'),
    });
    await expect(probeModel(plain, signal)).rejects.toBeInstanceOf(ToolsRefused);
  }, 120_000);
});
