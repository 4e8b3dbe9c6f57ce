import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { EVENT_VERSION, parseEvent, type RunEvent, serializeEvent } from '../../src/core/events.js';
import { replay } from '../../src/core/run-state.js';

const STAMP = { version: EVENT_VERSION, seq: 2, at: '2030-01-01T00:00:00.000Z' } as const;
const STEP: RunEvent = { ...STAMP, type: 'step_started', step: 'plan' };
const storeFailed = expect.objectContaining({ code: 'store_failed' });

it('stores any bytes and any text on one line, and reads them back', () => {
  const property = fc.property(fc.uint8Array(), fc.string({ unit: 'binary' }), (bytes, text) => {
    const test = [{ path: text, before: null, after: { mode: '100755' as const, bytes: Buffer.from(bytes) } }];
    const event: RunEvent = { ...STAMP, type: 'reproduced', test, failing: [], output: `${text}\n\0\ud83e`, draft: [] };
    expect(serializeEvent(event)).not.toContain('\n');
    expect(parseEvent(Buffer.from(serializeEvent(event)).toString())).toEqual(event);
  });
  fc.assert(property, { seed: 41 });
});

it("keeps a provider's own form of a reply as it came", () => {
  const raw = [{ type: 'thinking', signature: 'c2ln', unknown: { nested: [null, 1.5] } }];
  const reply = { text: '', calls: [], ending: 'complete' as const, usage: { inputTokens: 1, outputTokens: 2 }, raw };
  const event: RunEvent = {
    ...STAMP,
    type: 'message_added',
    conversation: 'fixer',
    model: 'm',
    message: { role: 'assistant', reply },
  };
  expect(parseEvent(serializeEvent(event))).toEqual(event);
});

it.each([
  ['half a line', serializeEvent(STEP).slice(0, 30)],
  ['a newer version', JSON.stringify({ ...STEP, version: EVENT_VERSION + 1 })],
  ['an unknown type', JSON.stringify({ ...STEP, type: 'danced' })],
])('refuses to read %s', (_, line) => {
  expect(() => parseEvent(line)).toThrow(storeFailed);
});

it('refuses to replay a log that has lost its start', () => {
  expect(() => replay([STEP])).toThrow(storeFailed);
});
