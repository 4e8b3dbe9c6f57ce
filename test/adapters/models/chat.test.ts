import { describe, expect, it } from '@jest/globals';
import { answered, ask, KEY, modelOf, READ_TOOL, requestOf } from './conversation.js';
import { serve, useNock } from './intercept.js';
import { chatChunks, chatReply, dataStream } from './replies.js';

useNock();

const call = (id: unknown, json: unknown = '{"path":"a.js"}') => ({
  id,
  type: 'function',
  function: { name: 'read', arguments: json },
});
const saying = (content: unknown) => chatReply({ role: 'assistant', content }, 'stop');
const calling = (...tool_calls: object[]) => chatReply({ role: 'assistant', content: null, tool_calls }, 'stop');

describe('chat completions', () => {
  it('sends only the model, the messages, the tools, the output limit and the wish for a stream', async () => {
    const sent = serve({ body: saying('Hello.') });
    await ask('compatible');
    expect(sent).toMatchObject([{ path: '/v1/chat/completions', headers: { authorization: `Bearer ${KEY}` } }]);
    expect(sent[0]?.body).toEqual({
      model: 'test-model',
      messages: [
        { role: 'system', content: 'Fix bugs.' },
        { role: 'user', content: 'Why is the last page missing?' },
      ],
      tools: [{ type: 'function', function: READ_TOOL }],
      max_tokens: 1000,
      stream: true,
      stream_options: { include_usage: true },
    });
  });

  it('leaves out an empty list of tools', async () => {
    const sent = serve({ body: saying('Hello.') });
    await (await modelOf('compatible')).complete({ ...requestOf(), tools: [] }, new AbortController().signal);
    expect(sent[0]?.body).not.toHaveProperty('tools');
  });

  it('sends the message back with every field that it does not know', async () => {
    const message = {
      role: 'assistant',
      content: null,
      reasoning_content: '',
      reasoning_details: [{ type: 'reasoning.encrypted', data: 'abc' }],
      tool_calls: [{ ...call('a'), extra_content: { google: { thought_signature: 'sig' } } }],
    };
    const sent = serve({ body: chatReply(message, 'tool_calls') });
    await ask('compatible', ...answered(await ask('compatible')));
    expect(sent[1]?.body.messages.slice(2)).toEqual([message, { role: 'tool', tool_call_id: 'a', content: 'Done.' }]);
  });

  it.each([
    ['calls that end with "stop"', calling(call('a')), { ending: 'complete', calls: [{ id: 'a', name: 'read' }] }],
    ['arguments as an object', calling(call('a', { path: 'b' })), { calls: [{ arguments: '{"path":"b"}' }] }],
    ['blank arguments', calling(call('a', '')), { calls: [{ arguments: '{}' }] }],
    ['no arguments', calling({ id: 'a', function: { name: 'list' } }), { calls: [{ arguments: '{}' }] }],
    ['content in parts', saying([{ type: 'thinking' }, { type: 'text', text: 'Hi.' }]), { text: 'Hi.' }],
    ['a refusal', chatReply({ refusal: 'No.' }, 'stop'), { ending: 'refused', text: 'No.' }],
    ['a filtered reply', chatReply({ content: '' }, 'content_filter'), { ending: 'refused' }],
    ['JSON with no content type', ` \n ${JSON.stringify(saying('Hi.'))}`, { text: 'Hi.' }],
  ])('reads %s', async (_, body, expected) => {
    serve({ body });
    expect(await ask('compatible')).toMatchObject(expected);
  });

  it('gives each call an id of its own, and uses it in the next request', async () => {
    const sent = serve({ body: calling(call('a'), call('a'), call(undefined), call('')) });
    const first = await ask('compatible');
    const second = await ask('compatible', ...answered(first));

    const ids = first.calls.map(({ id }) => id);
    expect(ids[0]).toBe('a');
    expect(new Set([...ids, ...second.calls.map(({ id }) => id)].filter(Boolean)).size).toBe(8);
    expect(sent[1]?.body.messages.slice(2)).toMatchObject([
      { tool_calls: ids.map((id) => ({ id })) },
      ...ids.map((id) => ({ tool_call_id: id })),
    ]);
  });

  it('reports cut-off arguments as they are, but does not send them back', async () => {
    const half = '{"path":"a.js","content":"funct';
    const sent = serve({ body: chatReply({ role: 'assistant', tool_calls: [call('a', half)] }, 'length') });
    const reply = await ask('compatible');
    await ask('compatible', ...answered(reply));
    expect(reply).toMatchObject({ ending: 'cut_off', calls: [{ arguments: half }] });
    expect(sent[1]?.body.messages[2]).toEqual({ role: 'assistant', tool_calls: [call('a', '{}')] });
  });

  it('turns a message with nothing in it into one that servers take back', async () => {
    const sent = serve({ body: calling() });
    await ask('compatible', ...answered(await ask('compatible')), { role: 'user', text: 'Go on.' });
    expect(sent[1]?.body.messages[2]).toEqual({ role: 'assistant', content: '(empty)' });
  });

  it.each([[undefined], [null], [{}], [{ prompt_tokens: 0, completion_tokens: 0 }]])(
    'estimates the tokens when the usage is %j',
    async (usage) => {
      serve({ body: { ...saying('word '.repeat(100)), usage } });
      const reply = await ask('compatible', { role: 'user', text: 'word '.repeat(1000) });
      expect(reply.usage.inputTokens).toBeGreaterThan(1000);
      expect(reply.usage.outputTokens).toBeGreaterThan(100);
      expect(reply.usage.outputTokens).toBeLessThan(300);
    },
  );
});

describe('a streamed chat completion', () => {
  const piece = (fields: object, name?: string, json?: unknown) => ({
    tool_calls: [{ ...fields, function: { name, arguments: json } }],
  });
  const read = (json: string) => ({ name: 'read', arguments: json });

  it.each<[string, object[], object]>([
    [
      'calls whose pieces alternate',
      [
        piece({ index: 0, id: 'a' }, 'read', '{"a"'),
        piece({ index: 1, id: 'b' }, 'read', '{"b"'),
        piece({ index: 0 }, undefined, ':1}'),
        piece({ index: 1 }, undefined, ':2}'),
      ],
      { calls: [read('{"a":1}'), read('{"b":2}')] },
    ],
    [
      'calls with neither index nor id',
      [piece({ id: '' }, 'read', '{}'), piece({ id: '' }, 'read', '{}')],
      { calls: [read('{}'), read('{}')] },
    ],
    [
      'a name and id in every piece',
      [piece({ id: 'a' }, 'read', '{'), piece({ id: 'a' }, 'read', '}')],
      { calls: [{ id: 'a', ...read('{}') }] },
    ],
    ['a name in two pieces', [piece({ index: 0 }, 're'), piece({ index: 0 }, 'ad', '{}')], { calls: [read('{}')] }],
    ['arguments as an object', [piece({ index: 0 }, 'read', { a: 1 })], { calls: [read('{"a":1}')] }],
    [
      'a signature that follows its call',
      [piece({ id: 'a' }, 'read', '{}'), { tool_calls: [{ extra_content: { google: { thought_signature: 's' } } }] }],
      { raw: { tool_calls: [{ id: 'a', extra_content: { google: { thought_signature: 's' } } }] } },
    ],
    [
      'text that repeats itself',
      [
        { content: 'ha', own: 'ho' },
        { content: 'ha', own: 'ho' },
      ],
      { text: 'haha', raw: { own: 'hoho' } },
    ],
    ['parts, then text', [{ content: [{ type: 'thinking' }] }, { content: 'H' }, { content: 'i' }], { text: 'Hi' }],
    ['a refusal', [{ refusal: 'N' }, { refusal: 'o.' }], { ending: 'refused', text: 'No.' }],
    [
      'blocks of reasoning, which stay apart',
      [
        { type: 'reasoning.text', text: 'a', signature: 's' },
        { type: 'reasoning.text', text: 'b' },
        { type: 'reasoning.encrypted', data: 'c' },
        { type: 'reasoning.encrypted', data: 'd' },
      ].map((detail) => ({ reasoning_details: [detail] })),
      { raw: { reasoning_details: [{ text: 'a' }, { text: 'b' }, { data: 'c' }, { data: 'd' }] } },
    ],
  ])('is joined from %s', async (_, deltas, expected) => {
    serve({ body: dataStream([...chatChunks(deltas), '[DONE]']) });
    expect(await ask('compatible')).toMatchObject(expected);
  });

  it('may have a byte-order mark, CRLF and no last line', async () => {
    const chunks = [{ choices: [{ delta: { content: 'Hi' }, finish_reason: 'length' }] }];
    serve({ body: `\ufeff${dataStream(chunks).replaceAll('\n', '\r\n')}` });
    expect(await ask('compatible')).toMatchObject({ text: 'Hi', ending: 'cut_off' });
  });

  const refusing = (message: string) => ({ status: 400, body: { error: { message } } });
  const [FULL, BARE, NONE] = [
    [true, true],
    [true, false],
    [false, false],
  ];

  it.each([
    ['stream_options', [refusing('Unknown field: stream_options')], [FULL, BARE, BARE]],
    [
      'any stream',
      [refusing('Streaming is not supported.'), refusing('Cannot use tools with stream')],
      [FULL, BARE, NONE, NONE],
    ],
  ])('is asked for no more, once the server has refused %s', async (_, refusals, expected) => {
    const [first = refusing(''), ...others] = refusals;
    const sent = serve(first, ...others, { body: saying('Hi.') });
    const model = await modelOf('compatible');
    const say = async () => (await model.complete(requestOf(), new AbortController().signal)).text;
    expect([await say(), await say()]).toEqual(['Hi.', 'Hi.']);
    expect(sent.map(({ body }) => ['stream' in body, 'stream_options' in body])).toEqual(expected);
  });
});

it.each([
  ['deepseek', ''],
  ['groq', undefined],
])('gives %s the reasoning_content %j for a turn that came with none', async (name, reasoning) => {
  const sent = serve({ body: calling(call('a')) });
  await ask(name, ...answered(await ask(name)));
  expect(sent[1]?.body.messages[2]).toEqual({
    role: 'assistant',
    content: null,
    tool_calls: [call('a')],
    reasoning_content: reasoning,
  });
});

it.each([
  ['openrouter', 'anthropic/claude', { type: 'ephemeral' }],
  ['openrouter', 'openai/gpt', undefined],
  ['compatible', 'anthropic/claude', undefined],
])('marks a request to %s for %s with the cache control %j', async (name, model, mark) => {
  const sent = serve({ body: saying('Hi.') });
  await (await modelOf(name, { model })).complete(requestOf(), new AbortController().signal);
  expect(sent[0]?.body.cache_control).toEqual(mark);
});

it.each([
  [undefined, 'unnamed'],
  ['read<|channel|>json', 'read__channel__json'],
])('takes a call named %s, and sends it back under a name that servers allow', async (name, allowed) => {
  const sent = serve({ body: chatReply({ tool_calls: [{ id: 'a', function: { name } }] }, 'tool_calls') });
  await ask('compatible', ...answered(await ask('compatible')));
  expect(sent[1]?.body.messages[2]).toMatchObject({ tool_calls: [{ function: { name: allowed } }] });
});
