import { describe, expect, it } from '@jest/globals';
import { readTapStreams } from '../../../src/toolchains/runners/tap-stream.js';

const read = (text: string) => readTapStreams(text)?.map(({ titles, status }) => `${titles} ${status}`) ?? null;

describe('readTapStreams', () => {
  it.each([
    ['a plan at the start', 'make: hello\n1..2\nok 1 - a\nokay\nnot ok 2 b\n', ['a passed', 'b failed']],
    ['a plan at the end, and no numbers', 'TAP version 13\r\nok\r\nok - b\r\n1..2\r\n', ['test 1 passed', 'b passed']],
    ['streams in a row', '1..1\nok 1 a\n1..0 # SKIP\nok 1 b\n1..1', ['a passed', 'b passed']],
    [
      'directives',
      '1..3\nok 1 a # SKIP no\nnot ok 2 b # todo\nok 3 c \\# skip',
      ['a skipped', 'b skipped', 'c # skip passed'],
    ],
    ['a failure that calls itself skipped', '1..1\nnot ok 1 a # SKIP', ['a failed']],
    ['timings', '1..3\nok 1 a # time=3ms\nok 2 b (3 ms)\nok 3 c in 12ms', ['a passed', 'b passed', 'c passed']],
    ['subtests', '    1..1\n    not ok 1 inner\nnot ok 1 outer\n1..1', ['outer failed']],
    ['a cut that took no test', '1..2\nok 1 a\n# lo\n[... 9 bytes dropped ...]\nng\nok 2 b', ['a passed', 'b passed']],
  ])('reads %s', (_, text, expected) => {
    expect(read(text)).toEqual(expected);
  });

  it.each([
    ['no plan', 'ok 1 - adds'],
    ['no tests', '1..0'],
    ['too few tests', '1..2\nok 1'],
    ['a test beyond the plan', '1..1\nok 1\nok 1 - adds'],
    ['a repeated number', '1..2\nok 1\nok 1'],
    ['a second plan', '1..2\nok 1\n1..1'],
    ['a bail-out', '1..1\nok 1\nBail out! no database'],
    ['a cut through a name', '1..1\nok 1 ad\n[... 9 bytes dropped ...]\nthe end'],
  ])('refuses a stream with %s', (_, text) => {
    expect(read(text)).toBeNull();
  });

  it('gives a failure the diagnostics that follow it', () => {
    const [failed] = readTapStreams('1..2\nnot ok 1 a\n# got 3\n  at: t.c\nok 2 b\n# fine') ?? [];
    expect(failed?.failure?.message).toBe('not ok - a\n# got 3\n  at: t.c');
  });
});
