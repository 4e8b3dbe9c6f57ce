import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { converse } from '../../src/agent/conversation.js';
import { defineTool, Refusal, WARNING } from '../../src/agent/tools/tool.js';
import type { Message } from '../../src/core/ports/model.js';
import { scriptedModel, type Turn, textOf, together, uses } from '../support/engine.js';
import { conversationWith } from './desk.js';

const TOOLS = [
  defineTool(
    'note',
    '',
    z.object({ text: z.string() }),
    async ({ text }, notes: string[]) => {
      if (text === 'crash') throw new Error('The sandbox is gone.');
      notes.push(text);
      return { text };
    },
    { effect: 'changes' },
  ),
  defineTool(
    'spoil',
    '',
    z.object({ how: z.string() }),
    async ({ how }, _: string[]) => {
      if (how === 'refused') throw new Refusal('No match.');
      return { text: `${WARNING}it does not parse.` };
    },
    { effect: 'changes' },
  ),
  defineTool('finish', '', z.object({}), async (_, __: string[]) => ({
    text: 'Done.',
    conclusion: { kind: 'finished' },
  })),
];
const note = (text: string) => uses('note', { text });
const finish = uses('finish', '');

async function talk(turns: Turn[], limits: { steps?: number; tokens?: number } = {}) {
  const model = scriptedModel(turns);
  const conversation = conversationWith(model, limits);
  const notes: string[] = [];
  const result = await converse(conversation, 'Go.', TOOLS, notes);
  const told = conversation.messages().flatMap((message) => (message.role === 'assistant' ? [] : textOf(message)));
  return { result, notes, told: told.slice(1), requests: model.requests };
}

it('runs calls in order, and answers those after the conclusion without running them', async () => {
  expect(await talk([together(note('a'), note('b'), finish, note('c'))])).toMatchObject({
    result: { kind: 'finished' },
    notes: ['a', 'b'],
    told: ['a', 'b', 'Done.', expect.stringContaining('Not run')],
  });
});

it.each<[string, Turn, RegExp]>([
  ['an unknown tool', uses('dance'), /no tool named dance. There are: note, spoil, finish/],
  ['broken JSON', uses('note', '{"text":'), /not valid JSON/],
  ['arguments of the wrong type', uses('note', { text: 1 }), /do not fit note[\s\S]*text/],
  ['arguments that are no object', uses('note', 'null'), /do not fit note/],
  ['a call that was cut off', { ...uses('note', '{"text":"funct'), ending: 'cut_off' }, /cut off/],
  ['a whole call in a reply that was cut off', { ...note('a'), ending: 'cut_off' }, /cut off/],
  ['words that were cut off', { text: 'Well', ending: 'cut_off' }, /cut off/],
  ['words alone', { text: 'It is fixed.' }, /calling a tool/],
])('tells the model about %s, runs nothing, and goes on', async (_, turn, words) => {
  expect(await talk([turn, finish])).toMatchObject({
    result: { kind: 'finished' },
    notes: [],
    told: [expect.stringMatching(words), 'Done.'],
  });
});

it.each(['refused', 'doubtful'])('hands nothing in after a change that was %s in the same reply', async (how) => {
  expect(await talk([together(uses('spoil', { how }), note('a'), finish), finish])).toMatchObject({
    notes: ['a'],
    told: [expect.any(String), 'a', expect.stringContaining('Not run'), 'Done.'],
  });
});

it('runs calls that only look at the same time, and keeps them on their side of a change', async () => {
  const order: string[] = [];
  const look = defineTool(
    'look',
    '',
    z.object({ at: z.string() }),
    async ({ at }, _: string[]) => {
      order.push(`+${at}`);
      await setImmediate();
      order.push(`-${at}`);
      return { text: at };
    },
    { effect: 'looks' },
  );
  const at = (place: string) => uses('look', { at: place });
  const conversation = conversationWith(scriptedModel([together(at('a'), at('b'), note('edit'), at('c'), finish)]));
  await converse(conversation, 'Go.', [...TOOLS, look], order);

  expect(order).toEqual(['+a', '+b', '-a', '-b', 'edit', '+c', '-c']);
  expect(conversation.messages().slice(2).map(textOf)).toEqual(['a', 'b', 'edit', 'c', 'Done.']);
});

describe('a model that repeats itself', () => {
  const times = (count: number, ...turns: Turn[]) => Array.from({ length: count }, () => turns).flat();

  it.each([
    ['two edits that fail', [uses('spoil', { how: 'refused' }), uses('note', '{')], 6],
    ['two edits that undo each other', [note('a'), note('b')], 7],
    ['one call', [note('a')], 5],
  ])('is warned and then stopped, long before the limit, for %s', async (_, cycle, calls) => {
    const { result, told, requests } = await talk(times(20, ...cycle), { steps: 40 });
    expect(result).toEqual({ kind: 'stopped', by: 'repetition' });
    expect(told.filter((text) => text.includes('repeating'))).toHaveLength(1);
    expect(requests).toHaveLength(calls);
  });

  it('is left alone if it runs the same test after each new edit', async () => {
    const turns = [...'abcdefgh'].flatMap((edit) => [note(edit), note('npm test')]);
    const { result, told } = await talk([...turns, finish], { steps: 40 });
    expect(result).toEqual({ kind: 'finished' });
    expect(told.join()).not.toContain('repeating');
  });
});

it('runs no call of a refusal, asks again, and names the refusal if it stays', async () => {
  const refusal: Turn = { text: 'I cannot.', ending: 'refused' };
  expect(await talk([{ ...note('a'), ...refusal }, refusal, refusal])).toMatchObject({
    result: { by: 'refusal', words: 'I cannot.' },
    notes: [],
    told: expect.arrayContaining([expect.stringContaining('ordinary work')]),
  });
});

it('cuts a long result between characters', async () => {
  const { told } = await talk([note(`a${'🧪'.repeat(20_000)}z`), finish]);
  expect(told[0]).toMatch(/^a🧪+\n.*characters cut.*\n🧪+z$/u);
});

it('stops after three replies in a row that do nothing', async () => {
  const { result } = await talk([{}, {}, note('a'), {}, { ending: 'refused' }, { text: 'No.' }]);
  expect(result).toEqual({ kind: 'stopped', by: 'idleness', words: 'No.' });
});

it('warns before the steps run out, and then stops', async () => {
  expect(await talk(['a', 'b', 'c', 'd'].map(note), { steps: 4 })).toMatchObject({
    result: { by: 'steps' },
    told: ['a', expect.stringContaining('3 replies left'), 'b', 'c', 'd'],
  });
});

it('makes no call that could pass the limit of tokens', async () => {
  const costly = { ...note('a'), usage: { inputTokens: 5000, outputTokens: 100 } };
  const { result, requests } = await talk([costly], { tokens: 10_000 });
  expect(result).toMatchObject({ by: 'tokens' });
  expect(requests[0]?.maxOutputTokens).toBeLessThan(10_000);
});

it('passes on a failure that is not the fault of the model', async () => {
  await expect(talk([note('crash'), finish])).rejects.toThrow('The sandbox is gone.');
});

describe('a part that was cut short', () => {
  async function goOn(turns: Turn[], earlier: readonly Message[] = [], tools = TOOLS) {
    const model = scriptedModel(turns.slice(earlier.filter(({ role }) => role === 'assistant').length));
    const conversation = conversationWith(model, { steps: 6 }, earlier);
    const notes: string[] = [];
    const result = await converse(conversation, 'Go.', tools, notes);
    return { result, notes, messages: conversation.messages() };
  }

  it.each<[string, Turn[]]>([
    [
      'concludes',
      [together(note('a'), uses('dance'), note('b')), {}, note('c'), together(note('d'), finish, note('e'))],
    ],
    ['goes idle', [note('a'), {}, { ...note('b'), ending: 'cut_off' }, { text: 'No.' }]],
    ['runs out of steps', [...'abcdef'].map(note)],
  ])('goes on from any message just as one that %s without a break', async (_, turns) => {
    const whole = await goOn(turns);
    for (let length = 1; length <= whole.messages.length; length++) {
      expect(await goOn(turns, whole.messages.slice(0, length))).toEqual(whole);
    }
  });

  it('makes an earlier call again only if it changes the workspace', async () => {
    const turns = [note('a'), note('b'), finish];
    const { messages } = await goOn(turns);
    const lookingOnly = TOOLS.map((tool) => ({ ...tool, effect: 'looks' as const }));
    expect((await goOn(turns, messages, lookingOnly)).notes).toEqual([]);
  });

  it.each([
    ['is refused', () => Promise.reject(new Refusal('No room.'))],
    ['ends differently', async () => ({ text: 'a\nNo room.' })],
  ])('tells the model, once, of a call that %s the second time', async (_, run) => {
    const turns = [note('a'), finish];
    const changed = TOOLS.map((tool) => (tool.effect === 'changes' ? { ...tool, run } : tool));
    const { messages } = await goOn(turns, (await goOn(turns)).messages.slice(0, 3), changed);
    expect(textOf(messages[3])).toMatch(/interrupted.*note \{"text":"a"\}: No room/s);
    expect((await goOn(turns, messages.slice(0, 4), changed)).messages).toEqual(messages);
  });
});
