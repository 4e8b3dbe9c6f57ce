import { expect, it } from '@jest/globals';
import { createLogger, redactorFor } from '../../src/runtime/logger.js';

const TOKEN = 'ghs_4242_eyJhbGciOiJFUzI1NiJ9.CANARY-one_1.CANARY-two_2';
const ENV = {
  PATCHPILOT_API_KEY: 'CANARY "quoted" \\ key',
  WEBHOOK_SECRET: 'CANARY-0123456789',
  OPENAI_API_KEY: 'ollama',
  PATCHPILOT_MODEL: 'a-model-with-a-long-name',
};
const base64 = (text: string) => Buffer.from(text).toString('base64');

function logged(fields: object) {
  let line = '';
  createLogger('info', redactorFor(ENV), { write: (text) => (line += text) }).info(fields);
  return JSON.parse(line);
}

it.each([
  ['a key that JSON escapes', ENV.PATCHPILOT_API_KEY],
  ['the webhook secret in base64', base64(ENV.WEBHOOK_SECRET)],
  ['an installation token', TOKEN],
  ['a token in base64', base64(TOKEN)],
  ["a token in git's header", base64(`x-access-token:${TOKEN}`)],
  ["the App's JWT", 'eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOjQyNDJ9.CANARY'],
  ['a private key', '-----BEGIN RSA PRIVATE KEY-----\nCANARY+/=\n-----END RSA PRIVATE KEY-----'],
])('hides %s, at the start of a line too', (_, secret) => {
  const err = new Error('Failed.', { cause: new Error(`Sent ${secret} and\n${secret} again`) });

  expect(logged({ err }).err.cause.message).toBe('Sent [redacted] and\n[redacted] again');
});

it('leaves placeholders, other settings and ordinary words alone', () => {
  const text = `ollama ${ENV.PATCHPILOT_MODEL} task-list-of-many-long-words highs_and_lows_of_it`;

  expect(logged({ text }).text).toBe(text);
});

it('stays JSON when a quoted private key is cut short', () => {
  expect(logged({ text: 'Read "-----BEGIN PRIVATE KEY-----\nCANARY"' }).text).toBe('Read "[redacted]"');
});

it('drops the request that an error carries', () => {
  const err = Object.assign(new Error('Failed.'), { status: 500, request: { body: 'The contents of a file' } });

  expect(logged({ err }).err).toEqual({ name: 'Error', message: 'Failed.', status: 500, stack: expect.any(String) });
});
