import { expect, it } from '@jest/globals';
import { impactOf } from '../../src/codemap/impact.js';
import type { CodeMap } from '../../src/codemap/map.js';

const file = (text: string) => ({ mode: '100644', bytes: Buffer.from(text) }) as const;
const BEFORE = 'class A:\n  def one():\n    a\n    b\n  def two():\n    c\n';

function mapWith(linesOfOne: number): CodeMap {
  const symbols = [
    { name: 'A', kind: 'class', parent: null, line: 1, endLine: linesOfOne + 3 },
    { name: 'one', kind: 'method', parent: 'A', line: 2, endLine: linesOfOne + 1 },
    { name: 'two', kind: 'method', parent: 'A', line: linesOfOne + 2, endLine: linesOfOne + 3 },
  ] as const;
  const mapped = { path: 'a.py', symbols: [...symbols], imports: [], importedBy: ['b.py', 'tests/test_a.py'] };
  return { files: new Map([['a.py', mapped]]), omitted: new Map() };
}

it.each([
  ['a changed first line', BEFORE.replace('two()', 'two(x)'), 3, ['A.two']],
  ['a removed last line', BEFORE.replace('    b\n', ''), 2, ['A.one']],
  ['two changes', BEFORE.replace('A:', 'A(B):').replace('    c', '    d'), 3, ['A', 'A.two']],
])('names the innermost symbol of %s', (_what, after, linesOfOne, symbols) => {
  const patch = [{ path: 'a.py', before: file(BEFORE), after: file(after) }];

  expect(impactOf(patch, mapWith(linesOfOne))).toMatchObject([{ change: 'changed', symbols, importedBy: ['b.py'] }]);
});
