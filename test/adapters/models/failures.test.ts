import { describe, expect, it } from '@jest/globals';
import { hasCode } from '../../../src/core/errors.js';
import { ask, KEY, ORIGIN, SPEAKERS } from './conversation.js';
import { type Served, serve, useNock } from './intercept.js';
import {
  anthropicEvents,
  chatReply,
  dataStream,
  eventStream,
  responsesEvents,
  responsesReply,
  textBlock,
} from './replies.js';

useNock();

const failing = (status: number, error: object): Served => ({ status, body: { error } });
const events = anthropicEvents([textBlock('Hello.')], 'end_turn');
const streamError = (type: string, message: string) => ({ type: 'error', error: { type, message } });

async function failureOf(name: string, served: Served) {
  const sent = serve(served);
  const error = await ask(name).catch((thrown: unknown) => thrown);
  if (!hasCode(error, 'model_failed')) throw new Error('The call did not fail with model_failed.', { cause: error });
  return { text: `${error.message} ${error.remedy}`, tries: sent.length };
}

describe.each(SPEAKERS)('a failed call to %s', (name) => {
  it.each([
    [401, { message: 'No.' }, /rejected the API key \(HTTP 401\).*PATCHPILOT_API_KEY/],
    [403, { message: 'No.' }, /denied access.*PATCHPILOT_MODEL/],
    [402, { message: 'Pay.' }, /out of credit/],
    [429, { code: 'insufficient_quota' }, /out of credit/],
    [400, { type: 'invalid_request_error', message: 'Your credit balance is too low.' }, /out of credit/],
    [404, { code: 'model_not_found' }, /does not know this model.*PATCHPILOT_MODEL/],
    [404, { type: 'not_found_error', message: 'model: test-model' }, /does not know this model/],
    [404, { message: 'Not Found' }, /no such model or endpoint.*PATCHPILOT_BASE_URL/],
    [400, { code: 'context_length_exceeded' }, /too long.*PATCHPILOT_MODEL/],
    [400, { type: 'invalid_request_error', message: 'prompt is too long: 9 > 8' }, /too long for the model/],
    [400, { message: 'Bad temperature.' }, /refused the request.*Bad temperature/],
  ])('is not repeated after %i %j', async (status, error, expected) => {
    expect(await failureOf(name, failing(status, error))).toEqual({ text: expect.stringMatching(expected), tries: 1 });
  });

  it.each([
    [429, { type: 'rate_limit_error' }, /rate limit/],
    [529, { type: 'overloaded_error' }, /overloaded/],
    [500, { message: 'Oops.' }, /server error.*Oops/],
    [408, {}, /timed out/],
    [400, { type: 'invalid_request_error', code: 'tool_use_failed' }, /server error/],
  ])('is tried four times after %i %j', async (status, error, expected) => {
    expect(await failureOf(name, failing(status, error))).toEqual({ text: expect.stringMatching(expected), tries: 4 });
  });

  it.each(['3600', 'Fri, 01 Jan 2100 00:00:00 GMT'])('gives up when told to retry after %s', async (after) => {
    const served = { ...failing(429, {}), headers: { 'retry-after': after } };
    expect(await failureOf(name, served)).toEqual({ text: expect.stringMatching(/rate limit/), tries: 1 });
  });

  it.each(['<html>Connection timed out</html>', '', 'null', '{"choices":[]}', 'event: message_start\ndata: {\n\n'])(
    'says that %j is not a reply',
    async (body) => {
      const text = expect.stringMatching(/not in the form.*PATCHPILOT_BASE_URL/);
      expect(await failureOf(name, { body })).toEqual({ text, tries: 1 });
    },
  );

  it.each([401, 400, 500])('holds no part of the key or the base URL that a %i repeats', async (status) => {
    const message = `Bad: ${KEY}, "${KEY.slice(0, 7)}", x${KEY.slice(-4)}, sk***5R, sk...5R at ${ORIGIN}/v1 (127.0.0.1:4010)`;
    const { text } = await failureOf(name, failing(status, { message }));
    expect(text).not.toMatch(/Qz7|5R|127\.0|4010/);
  });
});

describe('a failure that only one protocol has', () => {
  it.each<[string, Served, RegExp, number]>([
    ['openai', failing(401, {}), /OPENAI_API_KEY/, 1],
    ['openai', { body: responsesReply([], { status: 'cancelled' }) }, /reported an error.*cancelled/, 4],
    [
      'openai',
      { body: responsesReply([], { status: 'failed', error: { code: 'invalid_prompt', message: 'Flagged.' } }) },
      /refused the request.*Flagged/,
      1,
    ],
    ['openai', { body: eventStream([{ type: 'error', error: { code: 'insufficient_quota' } }]) }, /out of credit/, 1],
    [
      'openai',
      { body: dataStream([{ type: 'error', code: 'server_error', message: 'Oops.' }]) },
      /reported an error.*Oops/,
      4,
    ],
    [
      'openai',
      {
        body: eventStream(
          responsesEvents(
            responsesReply([], { status: 'failed', error: { code: 'invalid_prompt', message: 'Flagged.' } }),
          ),
        ),
      },
      /refused the request.*Flagged/,
      1,
    ],
    ['compatible', { body: dataStream([{ error: { message: 'Gone.' } }]) }, /reported an error.*Gone/, 4],
    ['compatible', { body: 'event: error\ndata: {"message":"Gone."}\n\n' }, /reported an error.*Gone/, 4],
    ['compatible', { body: dataStream([{ choices: [{ error: { code: 402 } }] }]) }, /out of credit/, 1],
    ['compatible', { body: dataStream(['[DONE]']) }, /connection broke/, 4],
    ['compatible', failing(200, { code: 402, message: 'Pay.' }), /out of credit/, 1],
    ['compatible', failing(200, { code: 502, message: 'Upstream died.' }), /reported an error.*Upstream died/, 4],
    ['compatible', { body: { choices: [{ error: { message: 'Gone.' } }] } }, /reported an error.*Gone/, 4],
    ['compatible', { body: { choices: [{ message: {}, finish_reason: 'error' }] } }, /reported an error/, 4],
    ['compatible', { status: 400, body: [{ error: { message: 'API key not valid.' } }] }, /rejected the API key/, 1],
    ['compatible', { status: 400, body: { message: 'The maximum context length is 8.' } }, /too long/, 1],
    ['compatible', { status: 404, body: { error: "model 'x' not found" } }, /does not know this model/, 1],
    ['compatible', { status: 502, body: '<html>Bad gateway</html>' }, /server error \(HTTP 502\)\. Try/, 4],
    ['anthropic', failing(401, {}), /ANTHROPIC_API_KEY/, 1],
    ['anthropic', { body: eventStream([streamError('overloaded_error', 'Busy.')]) }, /overloaded/, 4],
    ['anthropic', { body: eventStream([streamError('authentication_error', 'No.')]) }, /rejected the API key/, 1],
    [
      'anthropic',
      { body: eventStream([...events.slice(0, 3), streamError('api_error', 'Oops.')]) },
      /reported an error.*Oops/,
      4,
    ],
  ])('%s: is named when the server sends %j', async (name, served, expected, tries) => {
    expect(await failureOf(name, served)).toEqual({ text: expect.stringMatching(expected), tries });
  });
});

describe('a passing fault', () => {
  it.each<[string, string, Served, Served]>([
    ['compatible', 'a rate limit', failing(429, {}), { body: chatReply({ content: 'Hello.' }, 'stop') }],
    [
      'anthropic',
      'a stream that stops short',
      { body: eventStream(events.slice(0, -1)) },
      { body: eventStream(events) },
    ],
  ])('%s: recovers from %s by sending the same request again', async (name, _, bad, good) => {
    const sent = serve(bad, good);
    expect(await ask(name)).toMatchObject({ text: 'Hello.' });
    expect(sent.map(({ body }) => body)).toEqual([sent[0]?.body, sent[0]?.body]);
  });
});
