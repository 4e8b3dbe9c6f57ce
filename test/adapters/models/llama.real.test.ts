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
  ToolsRefused,
} from '../../../src/core/ports/model.js';
import { chooseModel, probeModel } from '../../../src/runtime/model.js';
import { describeNeeding } from '../../support/needs.js';
import { answered, KEY, READ_TOOL } from './conversation.js';

const { PATCHPILOT_TEST_LLAMA_SERVER: program = '', PATCHPILOT_TEST_LLAMA_MODEL: weights = '' } = process.env;
const TEMPLATE = fileURLToPath(new URL('tools.jinja', import.meta.url));
const { signal } = new AbortController();

/** So small a model calls a tool only by example. */
const EXAMPLES = ['a.js', 'b.js', 'c.js'].flatMap((path, index): Message[] => {
  const call = { id: `call${index}`, name: 'read', arguments: JSON.stringify({ path }) };
  const raw = { tool_calls: [{ id: call.id, function: { name: call.name, arguments: call.arguments } }] };
  const usage = { inputTokens: 1, outputTokens: 1 };
  return [
    { role: 'user', text: `Read ${path}` },
    ...answered(
      { text: '', calls: [call], ending: 'complete', usage, raw },
      `The colour is ${['red', 'green', 'blue'][index]}.`,
    ),
    {
      role: 'assistant',
      reply: {
        text: '',
        calls: [],
        ending: 'complete',
        usage,
        raw: { content: `It says ${['red', 'green', 'blue'][index]}.` },
      },
    },
  ];
});

describeNeeding('llama', "llama.cpp's server", () => {
  const servers: ChildProcess[] = [];
  let baseUrl: string;
  let model: Model;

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

  async function modelAt(PATCHPILOT_BASE_URL: string, PATCHPILOT_API_KEY = KEY): Promise<Model> {
    const chosen = await chooseModel({ PATCHPILOT_BASE_URL, PATCHPILOT_API_KEY, PATCHPILOT_MODEL: 'tiny' });
    if (!chosen) throw new Error('No model was chosen.');
    return chosen;
  }

  const ask = (messages: Message[], changes: Partial<ModelRequest> = {}) =>
    model.complete({ system: 'Read files.', messages, tools: [READ_TOOL], maxOutputTokens: 60, ...changes }, signal);

  beforeAll(async () => {
    baseUrl = await startServer('--jinja', '--chat-template-file', TEMPLATE);
    model = await modelAt(baseUrl);
  }, 120_000);

  afterAll(() => Promise.all(servers.map((server) => server.kill('SIGKILL') && once(server, 'exit'))));

  it('calls a tool, answers from its result, and finds the start of the conversation in its cache', async () => {
    const opening: Message[] = [...EXAMPLES, { role: 'user', text: 'Read pager.js' }];
    const first = await ask(opening);
    expect(first).toMatchObject({ ending: 'complete', calls: [{ name: 'read' }] });
    expect(JSON.parse(first.calls[0]?.arguments ?? '')).toEqual({ path: 'pager.js' });

    const second = await ask([...opening, ...answered(first, 'The colour is purple.')]);
    expect(second).toMatchObject({ ending: 'complete', calls: [], text: expect.stringContaining('purple') });
    expect(second.usage.cacheReadTokens).toBeGreaterThanOrEqual(first.usage.inputTokens);
  }, 120_000);

  it('goes on after a call that was cut off', async () => {
    const opening: Message[] = [...EXAMPLES, { role: 'user', text: 'Read pager.js' }];
    const half = await ask(opening, { maxOutputTokens: 20 });
    expect(half).toMatchObject({ ending: 'cut_off', calls: [{ name: 'read' }], usage: { outputTokens: 20 } });
    const next = await ask([...opening, ...answered(half, 'Cut off.')], { maxOutputTokens: 1 });
    expect(next.usage.inputTokens).toBeGreaterThan(half.usage.inputTokens);
  }, 120_000);

  it('answers a request with no tools', async () => {
    const reply = await ask([{ role: 'user', text: 'What is the capital of France?' }], {
      tools: [],
      maxOutputTokens: 12,
    });
    expect(reply.text).toContain('Paris');
  }, 120_000);

  it('is understood when the request outgrows its context', async () => {
    await expect(ask([{ role: 'user', text: 'word '.repeat(2000) }])).rejects.toBeInstanceOf(ContextOverflow);
  });

  it('is understood when the key is wrong', async () => {
    await expect(probeModel(await modelAt(baseUrl, 'wrong'), signal)).rejects.toBeInstanceOf(ModelUnusable);
  });

  it('is understood when it was started without support for tools', async () => {
    const plain = await modelAt(await startServer('--no-jinja', '--chat-template', 'chatml'));
    await expect(probeModel(plain, signal)).rejects.toBeInstanceOf(ToolsRefused);
  }, 120_000);
});
