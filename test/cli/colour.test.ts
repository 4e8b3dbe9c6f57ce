import { expect, it } from '@jest/globals';
import { paintDiff, painterFor } from '../../src/cli/colour.js';

it.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: '1' }, false],
  [true, { NO_COLOR: '' }, true],
  [true, { TERM: 'dumb' }, false],
  [true, { FORCE_COLOR: '0' }, false],
  [false, { FORCE_COLOR: '1', NO_COLOR: '1' }, true],
])('on a terminal (%s) with %j, has colour: %s', (isTTY, env, hasColour) => {
  expect(painterFor({ isTTY, write() {} }, env)('red', 'x')).toBe(hasColour ? '\x1b[31mx\x1b[39m' : 'x');
});

it('spells out what could hide a part of a diff, and takes no removed line for a header', () => {
  const file = (text: string) => ({ mode: '100644', bytes: Buffer.from(text) }) as const;
  const patch = [{ path: 'a', before: file('-- old\r\n'), after: file('\x1b]0;rm -rf\x07\rok\u202e\r\n') }];

  expect(
    paintDiff(patch, (style, text) => `${style} ${text}`)
      .split('\n')
      .slice(2),
  ).toEqual([
    'bold +++ b/a',
    'cyan @@ -1 +1 @@',
    'red --- old',
    'green +<U+001B>]0;rm -rf<U+0007><U+000D>ok<U+202E>',
    '',
  ]);
});
