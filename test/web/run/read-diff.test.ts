import { describe, expect, it } from '@jest/globals';
import { readableDiff } from '../../../src/core/diff.js';
import { counterpartOf, readDiff, splitAtChange } from '../../../src/web/run/read-diff.js';

const file = (text: string | null) => (text === null ? null : { mode: '100644' as const, bytes: Buffer.from(text) });
const change = (path: string, before: string | null, after: string | null) => ({
  path,
  before: file(before),
  after: file(after),
});
const linesOf = (diff: string) => readDiff(diff).flatMap(({ lines }) => lines);

describe('readDiff', () => {
  it('names changed, new and deleted files', () => {
    const patch = [
      change('gone.txt', 'x\n', null),
      change('lib b/one.js', 'a\n', 'b\n'),
      change('née.txt', null, 'y\n'),
    ];
    expect(readDiff(readableDiff(patch)).map(({ path }) => path)).toEqual(['gone.txt', 'lib b/one.js', 'née.txt']);
  });

  it('numbers the lines of each side', () => {
    expect(linesOf('--- a/x\r\n+++ b/x\r\n@@ -7,2 +9,2 @@\r\n-old\r\n+new\r\n same\r\n').slice(1)).toEqual([
      { kind: 'removed', text: 'old', before: 7 },
      { kind: 'added', text: 'new', after: 9 },
      { kind: 'same', text: 'same', before: 8, after: 10 },
    ]);
  });

  it('does not take changed lines that look like a header for one', () => {
    const files = readDiff(readableDiff([change('a.sql', '-- old\n', '++ new\n')]));
    expect(files).toMatchObject([{ path: 'a.sql', lines: [{ kind: 'note' }, { text: '-- old' }, { text: '++ new' }] }]);
  });

  it('gives no numbers after a cut', () => {
    expect(linesOf('@@ -0,0 +1,90 @@\n+first\n[… cut …]\n+last\n').map(({ after }) => after)).toEqual([
      undefined,
      1,
      undefined,
      undefined,
    ]);
  });

  it('shows characters that would turn the direction of a line', () => {
    expect(linesOf('+a\u202eb')).toMatchObject([{ kind: 'added', text: 'a<U+202E>b' }]);
  });

  it('finds no file in an empty diff', () => {
    expect(readDiff('')).toEqual([]);
  });
});

describe('the change within a line', () => {
  it.each([
    ['Math.ceil(a)', 'Math.floor(a)', ['Math.', 'ceil', '(a)']],
    ['a + a', 'a', ['a', ' + a', '']],
    ['a', 'a + a', ['a', '', '']],
    ['"😀"', '"😁"', ['"', '😀', '"']],
  ])('of %s against %s is whole words', (text, counterpart, parts) => {
    expect(splitAtChange(text, counterpart)).toEqual(parts);
  });

  it('is sought only where one line replaces one', () => {
    const lines = linesOf('-a\n+b\n c\n-d\n-e\n+f\n');
    expect(lines.map((_, index) => counterpartOf(lines, index))).toEqual(['b', 'a', ...Array(4)]);
  });
});
