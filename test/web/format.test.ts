import { describe, expect, it } from '@jest/globals';
import { ago, duration, webAddress } from '../../src/web/format.js';

describe('the words of the page', () => {
  it.each([
    [12, '12 ms'],
    [999.6, '1.0 s'],
    [9960, '10 s'],
    [59_600, '1 min 0 s'],
    [3_720_000, '1 h 2 min'],
  ])('gives %d ms as %s', (ms, words) => {
    expect(duration(ms)).toBe(words);
  });

  it.each([
    ['2026-03-10T12:00:30Z', 'just now'],
    ['2026-03-10T11:01:00Z', '59 min ago'],
    ['2026-03-09T12:01:00Z', '23 h ago'],
    ['2026-03-09T12:00:00Z', '1 day ago'],
  ])('calls %s "%s" at noon on the tenth', (time, words) => {
    expect(ago(time, Date.parse('2026-03-10T12:00:00Z'))).toBe(words);
  });

  it.each([
    'javascript:alert(1)',
    ' JavaScript:alert(1)',
    'data:text/html,x',
    'file:///etc',
    '//example.com',
    '/api/runs',
    '',
    null,
  ])('makes no link of %j', (text) => {
    expect(webAddress(text)).toBeNull();
  });

  it('makes a link of an address on the web', () => {
    expect(webAddress('HTTPS://example.com/a b')).toBe('https://example.com/a%20b');
  });
});
