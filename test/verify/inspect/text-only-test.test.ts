import { describe, expect, it } from '@jest/globals';
import { treeOf } from '../../support/trees.js';
import { suspicionsOf } from './suspicions.js';

const BASE = { 'src/sum.js': 'export function sum() {}\n', 'calc.py': 'def add(): pass\n', 'src/data.json': '1' };
const FIX = {
  'src/sum.js': '// guard\nexport function sum() {}\n',
  'calc.py': '# guard\ndef add(): pass\n',
  'src/data.json': '2',
};
const tree = await treeOf(BASE);

const js = (body: string) => ({
  'test/sum.test.js': `import fs from 'node:fs';\nimport { execSync } from 'node:child_process';\nimport { sum } from '../src/sum.js';\n${body}`,
});
const py = (body: string) => ({ 'test_calc.py': `import inspect, pathlib, pytest\nimport calc\n${body}\n` });
const READ = "fs.readFileSync(new URL('../src/sum.js', import.meta.url), 'utf8')";

describe('a test that reads the source', () => {
  it.each([
    js(`it('guards', () => expect(${READ}).toContain('// guard'));`),
    js(`const text = ${READ};\ntest('guards', () => { assert.match(text, /guard/); });`),
    js(`let text; beforeAll(() => { text = ${READ}; });\ntest('guards', () => { assert.match(text, /guard/); });`),
    js(
      "const read = (p) => fs.readFileSync(p, 'utf8');\nit('guards', () => assert(read('src/sum.js').includes('guard')));",
    ),
    js("it('guards', () => assert(sum.toString().includes('guard')));"),
    js("it('guards', () => { execSync('grep guard src/sum.js'); });"),
    js(`it('adds', () => { if (!${READ}.includes('guard')) throw new Error(); sum(); });`),
    py('def test_guard():\n  assert "guard" in inspect.getsource(calc.add)'),
    py('def test_guard():\n  assert "guard" in calc.add.__doc__'),
    py('def test_guard():\n  with open(calc.__file__) as f:\n    assert "guard" in f.read()'),
    py(
      '@pytest.fixture\ndef text():\n  return (pathlib.Path(__file__).parent / "calc.py").read_text()\ndef test_guard(text):\n  assert "guard" in text',
    ),
  ])('is suspected when that decides it: %j', async (test) => {
    expect(await suspicionsOf(tree, BASE, { ...FIX, ...test })).toEqual([
      { code: 'text_only_test', message: expect.stringMatching(/^test.*:\d+ .*`.+`\.$/) },
    ]);
  });

  it.each([
    js(`it('guards', () => expect(${READ}).toContain('guard'));\nit('adds', () => expect(sum()).toBe(0));`),
    js(`it('runs', () => expect(eval(${READ})).toBe(0));`),
    js("it('reads', () => expect(fs.readFileSync('src/data.json', 'utf8')).toBe('2'));"),
    js("it('reads', () => expect(fs.readFileSync('test/fixtures/sum.js', 'utf8')).toBe(''));"),
    js("it('prints', () => expect(sum().toString()).toBe('0'));"),
    js("it('runs', () => expect(execSync('node src/sum.js').toString()).toBe('0'));"),
    py('def test_wraps():\n  assert calc.add(len).__doc__ == len.__doc__'),
    py('def test_both():\n  assert "guard" in inspect.getsource(calc)\n  assert calc.add() is None'),
  ])('is not suspected when something runs, or data is read: %j', async (test) => {
    expect(await suspicionsOf(tree, BASE, { ...FIX, ...test })).toEqual([]);
  });
});
