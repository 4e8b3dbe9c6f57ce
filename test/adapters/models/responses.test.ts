import { describe, expect, it } from '@jest/globals';
import type { ResponseOutputItem } from 'openai/resources/responses/responses';
import { answered, ask, KEY, modelOf, READ_TOOL, requestOf } from './conversation.js';
import { serve, useNock } from './intercept.js';
import { outputText, responsesReply } from './replies.js';

useNock();

const reasoning: ResponseOutputItem = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'gAAAA' };
const call = { type: 'function_call', id: 'fc_1', call_id: 'a', name: 'read', arguments: '{"path":"a.js"}' } as const;
const cutOff = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } } as const;

describe('the Responses API', () => {
  it('stores nothing, asks for encrypted reasoning and sends no sampling settings', async () => {
    const sent = serve({ body: responsesReply([outputText('Hello.')]) });
    await ask('openai');
    expect(sent).toMatchObject([{ path: '/v1/responses', headers: { authorization: `Bearer ${KEY}` } }]);
    expect(sent[0]?.body).toEqual({
      model: 'test-model',
      instructions: 'Fix bugs.',
      input: [{ role: 'user', content: 'Why is the last page missing?' }],
      tools: [{ type: 'function', ...READ_TOOL, strict: false }],
      max_output_tokens: 1000,
      store: false,
      include: ['reasoning.encrypted_content'],
      prompt_cache_key: expect.stringMatching(/^\w{32}$/),
      stream: true,
    });
  });

  it('raises an output limit that the API would refuse', async () => {
    const sent = serve({ body: responsesReply([]) });
    await (await modelOf('openai')).complete({ ...requestOf(), maxOutputTokens: 1 }, new AbortController().signal);
    expect(sent[0]?.body).toMatchObject({ max_output_tokens: 16 });
  });

  it('sends every item back, reasoning and phase included', async () => {
    const output = [reasoning, outputText('Reading.'), call];
    const sent = serve({ body: responsesReply(output) });
    await ask('openai', ...answered(await ask('openai')));
    expect(sent[1]?.body.input.slice(1)).toEqual([
      ...output,
      { type: 'function_call_output', call_id: 'a', output: 'Done.' },
    ]);
  });

  it("goes on without the reasoning if it was another account's", async () => {
    const refusal = { status: 400, body: { error: { code: 'invalid_encrypted_content' } } };
    const sent = serve({ body: responsesReply([reasoning, call]) }, refusal, {
      body: responsesReply([outputText('Hi.')]),
    });
    expect(await ask('openai', ...answered(await ask('openai')))).toMatchObject({ text: 'Hi.' });
    expect(sent[2]?.body.input.slice(1, -1)).toEqual([{ ...call, id: undefined }]);
  });

  it('reports the calls of an incomplete reply as cut off, and answers them', async () => {
    const half = { ...call, arguments: '{"path":"a', status: 'incomplete' } as const;
    const sent = serve({ body: responsesReply([reasoning, half], cutOff) });
    const reply = await ask('openai');
    await ask('openai', ...answered(reply, 'Cut off.'));
    expect(reply).toMatchObject({ ending: 'cut_off', calls: [{ id: 'a', arguments: half.arguments }] });
    expect(sent[1]?.body.input.slice(1)).toMatchObject([reasoning, half, { call_id: 'a', output: 'Cut off.' }]);
  });

  it('does not send back reasoning that led to nothing', async () => {
    const sent = serve({ body: responsesReply([reasoning], cutOff) });
    await ask('openai', ...answered(await ask('openai')), { role: 'user', text: 'Go on.' });
    expect(sent[1]?.body.input).toMatchObject([{ role: 'user' }, { role: 'user', content: 'Go on.' }]);
  });

  it.each([
    [
      'a refusal',
      responsesReply([
        {
          type: 'message',
          id: 'm',
          role: 'assistant',
          status: 'completed',
          content: [{ type: 'refusal', refusal: 'No.' }],
        },
      ]),
    ],
    ['a filtered reply', responsesReply([], { ...cutOff, incomplete_details: { reason: 'content_filter' } })],
  ])('reports %s as refused', async (_, body) => {
    serve({ body });
    expect(await ask('openai')).toMatchObject({ ending: 'refused' });
  });

  it('estimates the tokens when there is no usage', async () => {
    serve({ body: responsesReply([outputText('word '.repeat(100))], { usage: undefined }) });
    expect((await ask('openai')).usage.outputTokens).toBeGreaterThan(100);
  });
});
