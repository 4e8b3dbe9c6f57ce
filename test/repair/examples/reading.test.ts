import { describe, expect, it } from '@jest/globals';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { treeOf } from '../../support/trees.js';
import { candidatesFor, filesOf, JAVASCRIPT, PYTHON } from './support.js';

const fence = (code: string, language = '') => `\n\n\`\`\`${language}\n${code}\n\`\`\`\n\n`;

/** The lines inside the tests that the likeliest candidate adds. */
async function linesFor(tree: BaseTree, body: string, hint?: string): Promise<string> {
  const [first] = await candidatesFor(tree, body, 'pytest', hint);
  const lines = Object.values(filesOf(first)).join('').split('\n');
  return lines
    .flatMap((line) => (/^\s+\S/.test(line) && !line.includes('mean([1, 3])') ? line.trim() : []))
    .join(' | ');
}

describe('an issue about Python', () => {
  const tree = treeOf(PYTHON);

  it.each([
    '`double(2)` returns 5, expected 4',
    'double(2) gives 5. I expected 4.',
    '`double(2)` should return `4` instead of `5`',
    '`double(2)` returns 5 instead of 4.',
    '`double(2)` is 5, not 4',
    'I expected `double(2)` to return 4, but got 5',
    '`double(2) => 5` (should be **4**)',
    'Calling `double(2)`:\r\n\r\nExpected: 4\r\nActual: 5',
    '### Steps\n\n`double(2)`\n\n### Expected behavior\n\n4\n\n### Actual behavior\n\n5',
    '**Expected**\n`double(2)` returns 4\n\n**Actual**\n`double(2)` returns 5',
    'This fails: `assert double(2) == 4`',
    '>>> double(2)\n5\n\nIt should be 4.',
    '| Input | Expected | Actual |\n|---|---|---|\n| `double(2)` | 4 | 5 |',
    '`double` is off:\n\n| n | Got | Expected |\n|---|---|---|\n| 2 | 5 | 4 |',
    fence('from calc.core import double\nprint(double(2))  # 5, expected 4', 'python'),
    fence('from calc.core import *\nprint(double(2))\n# Expected: 4\n# Actual: 5'),
    fence('def test_it():\n    assert 4 == double(2)'),
    fence('self.assertEqual(double(2), 4)'),
    fence('In [1]: double(2)\nOut[1]: 5  # should be 4'),
    fence('def double(n):\n    return n * 2 + 1\n\nprint(double(2))  # expected 4'),
    `${fence('>>> double(2)\n5')}I expected:${fence('>>> double(2)\n4')}`,
    `It should give:${fence('>>> double(2)\n4')}but I get:${fence('>>> double(2)\n5')}`,
    `${fence('print(double(2))')}Output:${fence('5')}Expected output:${fence('4')}`,
  ])('reads the example in %j', async (body) => {
    expect(await linesFor(await tree, body)).toBe('assert double(2) == 4');
  });

  it.each([
    ['`double(-1)` should raise `ValueError`', 'with pytest.raises(ValueError): | double(-1)'],
    ['`double(-1)` returns -1 instead of raising a ValueError', 'with pytest.raises(ValueError): | double(-1)'],
    ['`mean([])` raises ZeroDivisionError; I expected None.', 'assert mean([]) is None'],
    ['`mean([])` should not raise', 'mean([])'],
    ['`double(0)` hangs', 'double(0)'],
    [
      fence('from calc.core import double\ndef upto(n):\n    return n\nassert double(upto(2)) == 4'),
      'def upto(n): | return n | assert double(upto(2)) == 4',
    ],
    ['`mean([0.1, 0.2])` returns 0.3, expected 0.15', 'assert mean([0.1, 0.2]) == pytest.approx(0.15)'],
    ['`mean([0.1, 0.2])` returns 0.15000000000000002, expected 0.15', 'assert mean([0.1, 0.2]) == 0.15'],
    ['`mean([1, 1, 2])` should be about 1.33', 'assert mean([1, 1, 2]) == pytest.approx(1.33, abs=1e-2)'],
    ['`price(1205)` returns 12.5, expected 12.05', 'assert price(1205) == "12.05"'],
    ['price(1205) gives “12.5” but should give “12.05”', 'assert price(1205) == "12.05"'],
    ['`upto(2)` yields [0, 1], expected [0, 1, 2]', 'assert list(upto(2)) == [0, 1, 2]'],
    ['`later(1)` should return 1', 'async def scenario(): | assert await later(1) == 1 | asyncio.run(scenario())'],
    [
      '`double(2)` returns 5, expected 4. `mean([2])` correctly returns 2. `mean([4])` returns 4.',
      'assert double(2) == 4 | assert mean([2]) == 2',
    ],
    [
      fence('>>> s = Stack()\n>>> s.push(1)\n>>> s.push(2)\n>>> s.pop()  # expected 2\n1'),
      's = Stack() | s.push(1) | s.push(2) | assert s.pop() == 2',
    ],
    [
      `${fence('values = []\nmean(values)')}${fence('Traceback (most recent call last):\n  File "a.py", line 2\nZeroDivisionError: division by zero')}`,
      'values = [] | mean(values)',
    ],
    [
      `${fence('print(double(1))\nprint(double(2))')}Expected:${fence('2\n4')}`,
      'assert double(1) == 2 | assert double(2) == 4',
    ],
  ])('tests what %j asks for', async (body, lines) => {
    expect(await linesFor(await tree, body)).toBe(lines);
  });

  it.each([
    '`double(2)` returns 5',
    '`double(2)` should not return 5',
    '`upto(3)` should return 4 items',
    '`double(2)` is odd, and the counter should be 4',
    '`double(2)` returns 5, and for 3 it should be 6',
    '`double(n)` should return 4',
    'With { strict: true }, double(2) returns 5. I expected 4.',
    `### Expected${fence('>>> Stack()\n<Stack of 0>')}`,
    `### Expected${fence('an even number')}Here is a session:${fence('>>> double(2)\n5')}`,
    '`double()` should return 4',
    '`triple(2)` returns 5, expected 6',
    '`len([1])` returns 1, expected 2',
    '`mean([])` raises ZeroDivisionError, and that error message is confusing',
    '<!-- `double(2)` should return 4 -->',
    '`double(2)` should return `4); import os; (1`',
    `${fence('print(double(1))\nprint(double(2))')}I expected 4.`,
    fence('assert double(2) == 5  # passes, but is wrong'),
    fence('import pandas\nassert double(pandas.NA) == 4'),
    fence('import subprocess\nsubprocess.run(["ls"])\nassert double(2) == 4'),
    fence('open("out.txt", "w").write("x")\nassert double(2) == 4'),
    fence('assert double(2) == 4', 'ruby'),
  ])('makes no test of %j', async (body) => {
    expect(await candidatesFor(await tree, body, 'pytest')).toEqual([]);
  });

  it('lets the hint put the issue right', async () => {
    const lines = await linesFor(await tree, '`double(2)` returns 5, expected 6', 'double(2) should be 4');
    expect(lines).toBe('assert double(2) == 4');
  });
});

describe('an issue about JavaScript', () => {
  const tree = treeOf(JAVASCRIPT);

  it.each([
    '`double(2)` returns 5, expected 4',
    fence("import { double } from 'calc'\nconsole.log(double(2)) // => 5, should be 4", 'js'),
    fence("const { double } = require('./calc');\nassert.strictEqual(double(2), 4);"),
    fence("it('doubles', () => {\n  expect(double(2)).toBe(4);\n});", 'ts'),
    fence('expect(double(2)).to.equal(4)'),
    `${fence('> double(2)\n5')}Expected 4.`,
  ])('reads the example in %j', async (body) => {
    expect(await linesFor(await tree, body)).toBe('assert.equal(double(2), 4);');
  });

  it.each([
    ['`upto(1)` should yield [0, 1]', 'assert.deepEqual([...upto(1)], [0, 1]);'],
    ['`later(1)` resolves to 2, expected 1', 'assert.equal(await later(1), 1);'],
    ['`later(-1)` should reject with a RangeError', 'await assert.rejects(async () => await later(-1), RangeError);'],
    ['`mean([])` throws a TypeError instead of returning NaN', 'assert.equal(mean([]), NaN);'],
    ['`mean([0.1, 0.2])` should be 0.15', 'assert.ok(Math.abs(mean([0.1, 0.2]) - 0.15) < 1e-7);'],
    [
      fence('const n = 2\nconst got = double(n)\nconsole.log(got) // expected 4'),
      'const n = 2; | const got = double(n); | assert.equal(got, 4);',
    ],
  ])('tests what %j asks for', async (body, lines) => {
    expect(await linesFor(await tree, body)).toBe(lines);
  });

  it.each([
    '`hidden(1)` should return 2',
    fence('expect(double(2)).not.toBe(5)'),
    fence("const fs = require('fs');\nfs.rmSync('a');\nassert.equal(double(2), 4);"),
    fence("await fetch('http://localhost');\nassert.equal(double(2), 4);"),
  ])('makes no test of %j', async (body) => {
    expect(await candidatesFor(await tree, body, 'node --test')).toEqual([]);
  });
});
