import { expect, it } from '@jest/globals';
import type { BugClass } from '../../src/core/bug-class.js';
import type { FileChange } from '../../src/core/patch.js';
import { classifyFix } from '../../src/repair/bug-class/index.js';

const file = (text: string | null) =>
  text === null ? null : { mode: '100644' as const, bytes: Buffer.from(`${text}\n`) };
const change = (path: string, before: string | null, after: string): FileChange => ({
  path,
  before: file(before),
  after: file(after),
});

it.each<[BugClass, string, string, string]>([
  ['incorrect_assignment_operator', 'a.py', 'total = price', 'total += price'],
  ['incorrect_comparison_operator', 'a.js', 'ok = a < b;', 'ok = a <= b; // or equal'],
  ['incorrect_comparison_operator', 'a.py', 'ok = a is b', 'ok = a == b'],
  ['incorrect_comparison_operator', 'a.h', '#define FITS(n) ((n) < 8)', '#define FITS(n) ((n) <= 8)'],
  ['incorrect_comparison_operator', 'a.js', 'x = a < b;\ny = c > d;', 'x = a <= b;\ny = c >= d;'],
  ['incorrect_variable', 'a.py', 'area = width * width', 'area = width * height'],
  ['incorrect_variable', 'a.rb', 'puts(first)', 'puts(last)'],
  ['missing_condition', 'a.js', 'if (a) go();', 'if (a && !b) go();'],
  ['missing_condition', 'a.py', 'go()\nstop()', 'if ready:\n    go()\nstop()'],
  ['missing_condition', 'a.js', 'go();\nstop();', 'if (ready) {\n  go();\n}\nstop();'],
  ['missing_or_added_one', 'a.py', 'half = n // 2', 'half = (n + 1) // 2'],
  ['missing_or_added_one', 'a.cpp', 'int last = size - 1;', 'int last = size;'],
  ['missing_or_added_one', 'a.js', 'let i = 1;', 'let i = 0;'],
  ['variable_swap', 'a.py', 'copy(target, source)', 'copy(source, target)'],
  ['incorrect_array_slice', 'a.py', 'rest = row[2:]', 'rest = row[1:]'],
  ['incorrect_array_slice', 'a.js', 'use(row);', 'use(row.slice(1));'],
  ['variable_prepend', 'a.py', 'path = path + name', 'path = name + path'],
  ['variable_prepend', 'a.js', 'url = path;', 'url = base + path;'],
  ['incorrect_data_structure_constant', 'a.py', 'seen = []', 'seen = {}'],
  ['incorrect_data_structure_constant', 'a.js', 'const stack = [];', 'const stack = [root];'],
  ['incorrect_method_called', 'a.ts', 'n = Math.floor(x);', 'n = Math.ceil(x);'],
  ['incorrect_field_dereference', 'a.c', 'int f() { return node->prev; }', 'int f() { return node->next; }'],
  ['incorrect_field_dereference', 'a.py', 'show(user)', 'show(user.name)'],
  ['missing_arithmetic_expression', 'a.js', 'wait(seconds);', 'wait(seconds * 1000);'],
  ['missing_function_call', 'a.py', 'x = 0\nn = total', 'import math\nx = 0\nn = math.ceil(total)'],
  ['missing_function_call', 'a.js', 'key = name;', 'key = name.trim();'],
  ['missing_line', 'a.py', 'open()\nleave()', 'open()\nclose(\n    True,\n)\nleave()'],
  ['incorrect_comparison_operator', 'no-grammar.kt', 'val ok = a < b', '/* why */ val ok = a <= b // so'],
  ['missing_function_call', 'no-grammar.lua', 'return x', 'return math.abs(x)'],
  ['other', 'a.py', 'x = a - b', 'x = a + b'],
  ['other', 'a.py', 'say("a < b")', 'say("a <= b")'],
  ['other', 'a.py', 'x = 1  # a < b', 'x = 1  # a <= b'],
  ['other', 'a.py', 'a()\nd()', 'a()\nb()\nc()\nd()'],
  ['other', 'a.js', 'x = a < b;\nkeep();\ny = c;', 'x = a <= b;\nkeep();\ny += c;'],
  ['other', 'a.cpp', 'void f() {\n  g();', 'void f() {\n  g();\n}'],
])('is %s in %s, from %j to %j', async (bugClass, path, before, after) => {
  expect(await classifyFix([change(path, before, after)])).toBe(bugClass);
});

it('looks past a changelog, line ends and layout, but not past a new module', async () => {
  const fix = change('a.js', 'f(a,\n  b);\nkeep();\nx = y;', 'f(a, b);\r\nkeep();\r\nx += y;');

  expect(await classifyFix([change('CHANGELOG.md', null, 'It adds.'), fix])).toBe('incorrect_assignment_operator');
  expect(await classifyFix([change('b.js', null, 'go();'), fix])).toBe('other');
});
