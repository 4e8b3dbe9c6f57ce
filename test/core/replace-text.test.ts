import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { replaceText } from '../../src/core/replace-text.js';

function replaced(text: string, oldText: string, newText: string): string {
  const result = replaceText(text, oldText, newText);
  return result.kind === 'replaced' ? result.text : `refused: ${result.reason}`;
}

describe('replaceText', () => {
  it.each([
    ['CRLF line ends', 'x=1\r\ny=2\r\nz=3\r\n', 'x=1\ny=2', 'x=1\ny=5', 'x=1\r\ny=5\r\nz=3\r\n'],
    ['LF line ends, quoted as CRLF', 'a\nb\n', 'a\r\nb', 'a\r\nc\r\nd', 'a\nc\nd\n'],
    ['a missing final newline', 'p\nq', 'p', 'r', 'r\nq'],
    ['a missing final newline that the quote has', 'p\r\nq', 'q\n', 'r\ns\n', 'p\r\nr\r\ns'],
    ['a blank last line', 'p\nq\n\n', 'p', 'r', 'r\nq\n\n'],
    ['a byte order mark', '\ufefflet n = 0;\n', 'let n = 0;', 'let n = 1;', '\ufefflet n = 1;\n'],
    ['a byte order mark, with a loose quote', '\ufeffa\n', '  a', '  b', '\ufeffb\n'],
    ['a byte order mark that is quoted too', '\ufeffa\n\tb\n', '\ufeffa\n  b', '\ufeffc\n  b', '\ufeffc\n\tb\n'],
    ['the tabs of a Makefile', 'all:\n\techo a\n\techo b\n', 'echo b', 'echo c', 'all:\n\techo a\n\techo c\n'],
    ['trailing spaces that were not quoted', 'a  \nb\n', 'a\nb', 'a\nc', 'a  \nc\n'],
    ['the end of a changed line among mixed ones', 'a\nb\r\nc\n', 'a\nb\nc', 'a\nB\nc', 'a\nB\r\nc\n'],
    ['the end of the line before a deleted one', 'a\r\nb\nc\n', 'a\nb', 'a', 'a\r\nc\n'],
    ['the end of the line before an added one', 'a\nb\r\n', 'a\nb', 'a\nb\nc', 'a\nb\r\nc\r\n'],
    ['dollar signs as they are', 'a\n', 'a', "$& $1 $'", "$& $1 $'\n"],
  ])('keeps %s', (_, text, oldText, newText, expected) => {
    expect(replaced(text, oldText, newText)).toBe(expected);
  });

  it.each([
    [
      'spaces for tabs',
      '\tif a:\n\t\tb\n',
      '    if a:\n        b',
      '    if a:\n        if c:\n            b',
      '\tif a:\n\t\tif c:\n\t\t\tb\n',
    ],
    ['tabs for spaces', '    a\n', '\ta', '\tif b:\n\t\ta', '    if b:\n        a\n'],
    ['two spaces for four', 'f:\n    a\n', 'f:\n  a', 'f:\n  if b:\n    a', 'f:\n    if b:\n        a\n'],
    ['no indentation', '    a\n    b\n', 'a\nb', 'a\nif c:\n    b', '    a\n    if c:\n        b\n'],
    [
      'one line at the margin, repeated below a guard',
      '    a\n',
      'a',
      'if b:\n    c\na',
      '    if b:\n        c\n    a\n',
    ],
    ['one line at the margin, with its line end', '  a\nz\n', 'a\n', 'b\n\na\n', '  b\n\n  a\nz\n'],
    ['one line at the margin, for tabs and CRLF', '\ta\r\n', 'a', 'if b:\n    c\na', '\tif b:\r\n\t\tc\r\n\ta\r\n'],
    ['one line at the margin, repeated at its real depth', '    a\n', 'a', 'b\n    a', '    b\n    a\n'],
    ['only the start of a line, repeated', '  a, b\n', 'a', 'c\na', '  c\na, b\n'],
    ['only the start of a line that another line equals', '  a b\n  a\n', 'a ', 'c\na ', '  c\na b\n  a\n'],
    ['too much indentation', 'a\n', '    a', '    a\n\n    b', 'a\n\nb\n'],
    ['part of the indentation', '    a\n', '  a', '  a\n  b', '    a\n    b\n'],
    [
      'spaces for tabs, adding a comment',
      '\ta\n',
      '    a',
      '    /*\n     * why\n     */\n    a',
      '\t/*\n\t * why\n\t */\n\ta\n',
    ],
    [
      'spaces for tabs, around a comment',
      '\t/*\n\t */\n',
      '    /*\n     */',
      '    /*\n     */\n        a',
      '\t/*\n\t */\n\t\ta\n',
    ],
    [
      'its first line unindented',
      '    a: \n        b\n',
      'a:\n        b',
      'c:\n        if d:\n            b',
      '    c:\n        if d:\n            b\n',
    ],
  ])('takes the indentation of the file when the quote has %s', (_, text, oldText, newText, expected) => {
    expect(replaced(text, oldText, newText)).toBe(expected);
  });

  it.each([
    ['a line', 'a\r\n  b\r\nc\r\n', '  b\n', 'a\r\nc\r\n'],
    ['a line quoted with other indentation', 'a\r\n\tb\r\nc\r\n', '  b\n', 'a\r\nc\r\n'],
    ['a line quoted without its indentation', 'a\n  b\nc\n', 'b\n', 'a\nc\n'],
    ['part of a line', '  a, b\n', ', b', '  a\n'],
    ['everything', 'a\nb\n', 'a\nb\n', ''],
  ])('deletes %s', (_, text, oldText, expected) => {
    expect(replaced(text, oldText, '')).toBe(expected);
  });

  it('lets indentation tell two places apart', () => {
    expect(replaceText('  a\n    a\n', '    a', '    b')).toEqual({ kind: 'replaced', text: '  a\n    b\n' });
  });

  it.each([
    [
      'text that stands twice',
      `${'\n'.repeat(3)}return 0;${'\n'.repeat(15)}  return 0;\n`,
      'return 0;',
      'x',
      'lines 4, 19',
    ],
    ['text that loosely stands twice', '\ta\n\t\ta\n', '  a', 'x', 'lines 1, 2'],
    ['places that overlap', 'a\na\na\n', 'a\na', 'x', 'lines 1, 2'],
    ['text that stands twice, once after a space', 'x  = 1\ny = 1\n', ' = 1', ' = 2', 'lines 1, 2'],
    ['an empty quote', 'a\n', '', 'x', 'empty'],
    ['white space that is not there', 'a\n', '\t', 'x', 'not in the file'],
    ['an edit that changes nothing', 'a\n', 'a', 'a', 'the same'],
    ['an edit that changes only line ends', 'a\nb\n', 'a\nb', 'a\r\nb', 'the same'],
    ['a near miss, showing the line', 'x\na\nb\nc\n', 'a\nB\nc', 'x', 'starts at line 2, but line 3 reads: b'],
  ])('refuses %s', (_, text, oldText, newText, reason) => {
    expect(replaceText(text, oldText, newText)).toEqual({ kind: 'refused', reason: expect.stringContaining(reason) });
  });
});

describe('for any file', () => {
  const SETTINGS = { seed: 29, numRuns: 500 };
  const unit = fc.constantFrom('\t', '  ', '    ');
  const line = fc.record({
    depth: fc.nat(3),
    tail: fc.constantFrom('', ' ', ' é🧪'),
    end: fc.constantFrom('\n', '\r\n'),
  });
  const lines = (minLength: number) => fc.array(line, { minLength, maxLength: 4 });
  type Line = { depth: number; tail: string; end: string };
  const render = (some: Line[], name: string, indent: string, end?: string) =>
    some.map((l, index) => `${indent.repeat(l.depth)}<${name}${index}>${l.tail}${end ?? l.end}`);

  it('changes, adds or deletes one line, and leaves every other byte, however the quote is indented', () => {
    const edit = fc.record({
      mark: fc.constantFrom('', '\ufeff'),
      above: lines(0),
      quoted: lines(2),
      below: lines(0),
      real: unit,
      typed: unit,
      at: fc.nat(),
      change: fc.constantFrom<(text: string) => string>(
        (text) => text.replace('<', '<new '),
        (text) => text + text.replace('<', '<new '),
        () => '',
      ),
      quotesLastEnd: fc.boolean(),
    });
    const property = fc.property(edit, ({ mark, above, quoted, below, real, typed, at, change, quotesLastEnd }) => {
      const changed = (all: string[]) => all.map((text, index) => (index === at % all.length ? change(text) : text));
      const file = (middle: string[]) =>
        [mark, ...render(above, 'a', real), ...middle, ...render(below, 'b', real)].join('');
      const quote = (all: string[]) => all.join('').slice(0, quotesLastEnd ? undefined : -1);
      const [inFile, inQuote] = [render(quoted, 'q', real), render(quoted, 'q', typed, '\n')];

      expect(replaced(file(inFile), quote(inQuote), quote(changed(inQuote)))).toBe(file(changed(inFile)));
    });
    fc.assert(property, SETTINGS);
  });

  it('is a plain replacement of text that stands exactly once', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\t', '\n', '🧪') });
    const property = fc.property(text, text, text, text, (head, inside, fresh, tail) =>
      expect(replaced(`${head}<${inside}>${tail}`, `<${inside}>`, fresh)).toBe(head + fresh + tail),
    );
    fc.assert(property, SETTINGS);
  });

  it('refuses lines that stand twice', () => {
    const property = fc.property(lines(1), unit, unit, (twice, real, typed) => {
      const file = render(twice, 'q', real).join('').repeat(2);
      expect(replaced(file, render(twice, 'q', typed, '\n').join(''), 'x')).toContain(`lines 1, ${twice.length + 1}.`);
    });
    fc.assert(property, SETTINGS);
  });
});
