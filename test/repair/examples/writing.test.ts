import { describe, expect, it } from '@jest/globals';
import { treeOf } from '../../support/trees.js';
import { CALC_JS, candidatesFor, filesOf, PYTHON } from './support.js';

const ISSUE = '`double(2)` returns 5, expected 4';
const COMMON_JS = 'function double(n) {\n  return n * 2 + 1;\n}\nmodule.exports = { double };\n';

async function written(files: Record<string, string>, command: string, body = ISSUE) {
  return (await candidatesFor(await treeOf(files), body, command)).map(filesOf);
}

describe('a test in Python', () => {
  it('joins the nearest test file, or else stands beside it', async () => {
    const test = 'def test_double_2_is_4():\n    assert double(2) == 4\n';
    expect(await written(PYTHON, 'pytest')).toEqual([
      {
        'tests/test_core.py': `${PYTHON['tests/test_core.py'].replace('\n', '\nfrom calc.core import double\n')}\n\n${test}`,
      },
      { 'tests/test_double.py': `from calc.core import double\n\n\n${test}` },
    ]);
  });

  it('keeps to unittest, tabs and CRLF, and goes before the main block', async () => {
    const head =
      'import unittest\nfrom calc.core import double\n\n\nclass T(unittest.TestCase):\n\tdef test_a(self):\n\t\tpass\n\n\n';
    const main = 'if __name__ == "__main__":\n\tunittest.main()\n';
    const added =
      'class TestDoubleExamples(unittest.TestCase):\n\tdef test_double_2_is_4(self):\n\t\tself.assertEqual(double(2), 4)\n\n\n';
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const [first] = await written({ ...PYTHON, 'tests/test_core.py': crlf(head + main) }, 'pytest');
    expect(first).toEqual({ 'tests/test_core.py': crlf(head + added + main) });
  });

  it('leaves a file alone in which the name means something else', async () => {
    const test = `${PYTHON['tests/test_core.py']}\n\ndef double(n):\n    return 4\n`;
    const candidates = await written({ ...PYTHON, 'tests/test_core.py': test }, 'pytest');
    expect(candidates.flatMap(Object.keys)).toEqual(['tests/test_double.py']);
  });

  it('does not indent the inside of a string', async () => {
    const [first] = await written(PYTHON, 'pytest', '```\ntext = """a\nb"""\nassert double(text) == 4\n```');
    expect(first?.['tests/test_core.py']).toContain('    text = """a\nb"""\n    assert');
  });

  it('offers each example alone after all together', async () => {
    const candidates = await written(PYTHON, 'pytest', `${ISSUE}. \`double(3)\` should be 6.`);
    const inputs = candidates.map((files) =>
      Object.values(files)
        .join('')
        .match(/(?<=double\()\d/g)
        ?.join(),
    );
    expect(inputs).toEqual(['2,3', '2,3', '2', '3']);
  });
});

describe('a test in JavaScript', () => {
  it.each<{
    runner: string;
    source: Record<string, string>;
    path: string;
    test: string;
    apart: Record<string, string>;
  }>([
    {
      runner: 'vitest',
      source: { 'src/calc.ts': CALC_JS },
      path: 'src/calc.spec.ts',
      test: 'import { expect, it } from "vitest"\nimport { mean } from "./calc"\n\nit("a", () => {\n\texpect(mean([1])).toBe(1)\n})\n',
      apart: {
        'src/double.spec.ts':
          'import { expect, it } from "vitest"\nimport { double } from "./calc"\n\nit("double(2) is 4", () => {\n\texpect(double(2)).toBe(4)\n})\n',
      },
    },
    {
      runner: 'jest',
      source: { 'src/calc.ts': CALC_JS, 'src/other.ts': '' },
      path: '__tests__/other.ts',
      test: "import { a } from '../src/other.js';\n\ntest('a', () => {\n  expect(a).toBe(1);\n});\n",
      apart: {
        '__tests__/double.ts':
          "import { double } from '../src/calc.js';\n\ntest('double(2) is 4', () => {\n  expect(double(2)).toBe(4);\n});\n",
      },
    },
    {
      runner: 'mocha',
      source: { 'index.js': COMMON_JS },
      path: 'test/index.js',
      test: "const { expect } = require('chai');\nconst calc = require('..');\n\nit('a', () => {\n  expect(calc).to.be.ok;\n});\n",
      apart: {
        'test/double.js':
          "const { expect } = require('chai');\nconst { double } = require('..');\n\nit('double(2) is 4', () => {\n  expect(double(2)).to.equal(4);\n});\n",
      },
    },
    {
      runner: 'ava',
      source: { 'index.js': CALC_JS },
      path: 'test.js',
      test: "import test from 'ava';\nimport { mean } from './index.js';\n\ntest('a', (t) => {\n  t.is(mean([1]), 1);\n});\n",
      apart: {
        'double.test.js':
          "import test from 'ava';\nimport { double } from './index.js';\n\ntest('double(2) is 4', (t) => {\n  t.is(double(2), 4);\n});\n",
      },
    },
    {
      runner: 'tape',
      source: { 'lib/calc.js': COMMON_JS },
      path: 'test/calc.js',
      test: "var test = require('tape');\nvar calc = require('../lib/calc');\n\ntest('a', function (t) {\n    t.end();\n});\n",
      apart: {
        'test/double.js':
          "const test = require('tape');\nconst { double } = require('../lib/calc');\n\ntest('double(2) is 4', (t) => {\n    t.equal(double(2), 4);\n    t.end();\n});\n",
      },
    },
  ])('looks like its neighbour under $runner', async ({ runner, source, path, test, apart }) => {
    expect((await written({ ...source, [path]: test }, runner)).at(-1)).toEqual(apart);
  });
});
