import { describe, expect, it } from '@jest/globals';
import { answered, ask, KEY, modelOf, READ_TOOL, requestOf } from './conversation.js';
import { serve, useNock } from './intercept.js';
import { chatReply } from './replies.js';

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
