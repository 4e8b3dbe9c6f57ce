import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { editBytes } from '../../src/core/edit-file.js';

const latin1 = (text: string) => Buffer.from(text, 'latin1');

it('edits a Latin-1 file in its own encoding', () => {
  expect(editBytes(latin1('# Größe\ncafé = 1\n'), 'café', 'thé')).toEqual({
    kind: 'edited',
    bytes: latin1('# Größe\nthé = 1\n'),
  });
});

it.each([
  ['a binary file', Buffer.from('a\0'), 'b', 'binary'],
  ['a character that the encoding cannot hold', latin1('a é'), '€', 'not UTF-8'],
])('refuses %s', (_, bytes, newText, reason) => {
  expect(editBytes(bytes, 'a', newText)).toEqual({ kind: 'refused', reason: expect.stringContaining(reason) });
});

it('leaves any bytes around the edit as they were', () => {
  const noise = fc.oneof(
    fc.uint8Array({ min: 1 }),
    fc.string({ unit: 'grapheme' }).map((text) => Buffer.from(text)),
  );
  const property = fc.property(noise, noise, (head, tail) => {
    const around = (word: string) => Buffer.concat([head, Buffer.from(word), tail]);
    expect(editBytes(around('<old>'), '<old>', '<new>')).toMatchObject({ bytes: around('<new>') });
  });
  fc.assert(property, { seed: 31, numRuns: 300 });
});
