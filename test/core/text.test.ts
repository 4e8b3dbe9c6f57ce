import { execFileSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { count, cutMiddle, decodeText, listSome, oneLine, printable, shellQuote } from '../../src/core/text.js';

it('cuts the middle of long text only, and says how much is gone', () => {
  expect(cutMiddle('0123456789', 10)).toBe('0123456789');
  expect(cutMiddle('0123456789', 4)).toBe('01\n[... 6 characters cut ...]\n89');
});

it('never cuts through a character', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '🧪', '\n'), maxLength: 30, size: 'max' });
  const property = fc.property(text, fc.integer({ min: 1, max: 30 }), (some, maxLength) => {
    expect(cutMiddle(some, maxLength).isWellFormed()).toBe(true);
    expect(oneLine(some, maxLength).isWellFormed()).toBe(true);
    expect(oneLine(some, maxLength).length).toBeLessThanOrEqual(maxLength);
  });
  fc.assert(property, { seed: 79 });
});

it('makes text printable', () => {
  expect(printable('\x1b[31mFAIL\x1b[39m\ta\r\nb\rc\0\ud83e')).toBe('FAIL\ta\nb\nc\ufffd\ufffd');
});

it.each([
  ['UTF-8', Buffer.from('Größe')],
  ['UTF-8 with a mark', Buffer.from('\ufeffGröße')],
  ['UTF-16LE', Buffer.from('\ufeffGröße', 'utf16le')],
  ['UTF-16BE', Buffer.from('\ufeffGröße', 'utf16le').swap16()],
  ['Latin-1', Buffer.from('Größe', 'latin1')],
])('decodes %s', (_, bytes) => {
  expect(decodeText(bytes)).toBe('Größe');
});

it('counts and lists in words', () => {
  expect([count(1, 'file'), count(1200, 'file')]).toEqual(['1 file', '1,200 files']);
  expect([listSome(['a', 'b'], 2), listSome(['a', 'b', 'c'], 2)]).toEqual(['a, b', 'a, b and 1 more']);
});

it('quotes any word so that a shell reads it back', () => {
  const words = ['', 'a b', "it's", '$(echo x)', '`echo x`', '*', '~', 'a\nb', '\\', '#', 'é', 'a\n'];
  const printed = execFileSync('sh', ['-c', `printf '%s|' ${words.map(shellQuote).join(' ')}`]).toString();
  expect(printed).toBe(`${words.join('|')}|`);
});
