import type { Patch } from '../../../src/core/patch.js';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { testsFromIssue } from '../../../src/repair/examples/index.js';

export const PYTHON = {
  'calc/__init__.py': '',
  'calc/core.py': [
    'def double(n):\n    return n * 2 + 1',
    'def mean(values):\n    return sum(values) / len(values)',
    'def price(cents):\n    return f"{cents // 100}.{cents % 100}"',
    'def upto(n):\n    yield from range(n)',
    'async def later(n):\n    return n + 1',
    'class Stack:\n    def __init__(self):\n        self.items = []\n    def push(self, item):\n        self.items.append(item)\n    def pop(self):\n        return self.items.pop(0)\n',
  ].join('\n\n\n'),
  'tests/test_core.py': 'from calc.core import mean\n\n\ndef test_mean():\n    assert mean([1, 3]) == 2\n',
};

export const CALC_JS = [
  'export const double = (n) => n * 2 + 1;',
  'export const mean = (values) => values.reduce((a, b) => a + b) / values.length;',
  'export function* upto(n) {\n  for (let i = 0; i < n; i++) yield i;\n}',
  'export async function later(n) {\n  return n + 1;\n}',
  'function hidden(n) {\n  return n;\n}\n',
].join('\n');

export const JAVASCRIPT = {
  'package.json': '{ "name": "calc", "type": "module" }',
  'src/calc.js': CALC_JS,
  'test/calc.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mean } from '../src/calc.js';

test('mean', () => {
  assert.equal(mean([1, 3]), 2);
});
`,
};

export function candidatesFor(tree: BaseTree, body: string, command: string, hint: string | null = null) {
  const issue = { number: 1, title: 'Wrong result', body, comments: [] };
  const run = { exitCode: 0, output: '', durationMs: 1, tests: null };
  return testsFromIssue({ issue, hint, tree, baseline: { command, run } });
}

export function filesOf(patch: Patch = []): Record<string, string> {
  return Object.fromEntries(patch.map(({ path, after }) => [path, String(after?.bytes)]));
}
