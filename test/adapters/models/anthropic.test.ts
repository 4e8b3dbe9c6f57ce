import type Anthropic from '@anthropic-ai/sdk';
import { describe, expect, it } from '@jest/globals';
import { answered, ask, KEY, READ_TOOL } from './conversation.js';
import { serve, useNock } from './intercept.js';
import { anthropicEvents, eventStream, type StreamedBlock, textBlock, toolUseBlock } from './replies.js';

useNock();

const streaming = (stop: Anthropic.StopReason, ...blocks: StreamedBlock[]) => ({
  body: eventStream(anthropicEvents(blocks, stop)),
});
const thinking = (text: string, signature: string): StreamedBlock => [
  { type: 'thinking', thinking: '', signature: '' },
  { type: 'thinking_delta', thinking: text },
  { type: 'signature_delta', signature },
];
const reading = (id: string) => toolUseBlock(id, 'read', '{"path":"a.js"}');

describe('the Messages API', () => {
  it('streams, marks the cache and sends no sampling or thinking settings', async () => {
    const sent = serve(streaming('end_turn', textBlock('Hello.')));
    await ask('anthropic');
    expect(sent.map(({ path }) => path)).toEqual(['/v1/messages']);
    expect(JSON.stringify(sent[0]?.headers)).toContain(KEY);
    expect(sent[0]?.body).toEqual({
      model: 'test-model',
      system: 'Fix bugs.',
      messages: [{ role: 'user', content: [{ type: 'text', text: 'Why is the last page missing?' }] }],
      tools: [{ name: 'read', description: READ_TOOL.description, input_schema: READ_TOOL.parameters }],
      max_tokens: 1000,
      cache_control: { type: 'ephemeral' },
      stream: true,
    });
  });

  it('sends thinking back unchanged and in order, even when it has no text', async () => {
    const hidden: StreamedBlock = [{ type: 'redacted_thinking', data: 'xyz' }];
    const sent = serve(streaming('tool_use', thinking('', 's1'), hidden, thinking('Hm.', 's2'), reading('a')));
    await ask('anthropic', ...answered(await ask('anthropic')));
    expect(sent[1]?.body.messages[1]).toEqual({
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: '', signature: 's1' },
        { type: 'redacted_thinking', data: 'xyz' },
        { type: 'thinking', thinking: 'Hm.', signature: 's2' },
        { type: 'tool_use', id: 'a', name: 'read', input: { path: 'a.js' }, caller: { type: 'direct' } },
      ],
    });
  });

  it('puts tool results and the user text after them into one turn', async () => {
    const sent = serve(streaming('tool_use', reading('a'), reading('b')));
    await ask('anthropic', ...answered(await ask('anthropic')), { role: 'user', text: 'Two steps left.' });
    expect(sent[1]?.body.messages.slice(2)).toEqual([
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 'a', content: 'Done.', is_error: false },
          { type: 'tool_result', tool_use_id: 'b', content: 'Done.', is_error: false },
          { type: 'text', text: 'Two steps left.' },
        ],
      },
    ]);
  });

  it.each([
    ['no content', streaming('end_turn'), []],
    ['blank text', streaming('end_turn', textBlock('\n\n')), []],
    ['thinking cut off before its signature', streaming('max_tokens', thinking('Hm', '')), []],
    [
      'only thinking',
      streaming('end_turn', thinking('Hm', 's')),
      [{ type: 'thinking', thinking: 'Hm', signature: 's' }],
    ],
  ])('makes a valid turn of a reply with %s', async (_, served, kept) => {
    const sent = serve(served);
    await ask('anthropic', ...answered(await ask('anthropic')), { role: 'user', text: 'Go on.' });
    expect(sent[1]?.body.messages[1]).toEqual({
      role: 'assistant',
      content: [...kept, { type: 'text', text: '(empty)' }],
    });
  });

  it('reports a call as written and answers it, wherever it was cut off', async () => {
    const json = '{"n":[-1.5e3,true],"s":"\\u00e9\\n"}';
    const halves = Array.from({ length: json.length - 1 }, (_, index) => json.slice(0, index + 1));
    for (const half of halves) {
      const sent = serve(streaming('max_tokens', toolUseBlock('a', 'write', half)));
      const reply = await ask('anthropic');
      await ask('anthropic', ...answered(reply));
      expect(reply).toMatchObject({ ending: 'cut_off', calls: [{ arguments: half }] });
      expect(sent[1]?.body.messages.slice(1)).toMatchObject([
        { content: [{ id: 'a', input: expect.any(Object) }] },
        { content: [{ tool_use_id: 'a', is_error: true }] },
      ]);
    }
  });

  it('reads a call with no arguments', async () => {
    serve(streaming('tool_use', toolUseBlock('a', 'list', '')));
    expect(await ask('anthropic')).toMatchObject({ calls: [{ name: 'list', arguments: '{}' }] });
  });

  it.each([
    ['tool_use', 'complete'],
    ['end_turn', 'cut_off'],
    ['pause_turn', 'cut_off'],
    ['model_context_window_exceeded', 'cut_off'],
    ['schema_enforcement_failed', 'cut_off'],
    ['refusal', 'refused'],
  ] as const)('reports calls that stop with %s as %s', async (stop, ending) => {
    serve(streaming(stop, reading('a')));
    expect(await ask('anthropic')).toMatchObject({ ending });
  });

  it('fails on a stop reason that it does not know', async () => {
    serve(streaming('tired' as Anthropic.StopReason, reading('a')));
    await expect(ask('anthropic')).rejects.toMatchObject({
      code: 'model_failed',
      message: expect.stringMatching(/tired/),
    });
  });
});
