import { describe, expect, it } from '@jest/globals';
import type { Patch } from '../../src/core/patch.js';
import { joinSides, splitSides } from '../../src/verify/sides.js';

const file = (text: string) => ({ mode: '100644' as const, bytes: Buffer.from(text) });
const change = (path: string, before: string, after: string) => ({ path, before: file(before), after: file(after) });
const contents = (patch: Patch) => Object.fromEntries(patch.map(({ path, after }) => [path, after?.bytes.toString()]));

/** Each gives a file's text from its source part and whether it has the new test. */
const FILES: [string, string, (body: string, hasTest: boolean) => string][] = [
  [
    'a first doctest',
    'a.py',
    (body, has) => `def half(n):\n${has ? '    """\n    >>> half(3)\n    1\n    """\n' : ''}    return ${body}\n`,
  ],
  [
    'a further doctest',
    'a.py',
    (body, has) =>
      `def half(n):\n    """Halves.\n\n    >>> half(2)\n    1\n${has ? '    >>> half(3)\n    1\n' : ''}    """\n    return ${body}\n`,
  ],
  [
    'a pytest function',
    'a.py',
    (body, has) =>
      `${has ? 'import pytest\n' : ''}def half(n):\n    return ${body}\n${has ? '\n\n@pytest.mark.parametrize(\n    "n", [3]\n)\ndef test_odd(n):\n    assert half(n) == 1\n' : ''}`,
  ],
  [
    'a node:test call',
    'a.js',
    (body, has) =>
      `${has ? "import test from 'node:test';\n" : ''}export function half(n) {\n  return ${body};\n}\n${has ? "\ntest('odd', () => {\n  if (half(3) !== 1) {\n    throw 1;\n  }\n});\n" : ''}`,
  ],
  [
    'a vitest block',
    'a.ts',
    (body, has) =>
      `export const half = (n) => ${body};\n\nif (import.meta.vitest) {\n  it('even', () => {});\n${has ? "  it('odd', () => {});\n" : ''}}\n`,
  ],
  [
    'a main guard',
    'a.py',
    (body, has) =>
      `def half(n):\n    return ${body}\n${has ? "\n\nif __name__ == '__main__':\n    assert half(3) == 1\n" : ''}`,
  ],
  [
    'a Rust module',
    'src/lib.rs',
    (body, has) =>
      `fn half(n: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n${has ? '    #[test]\n    fn odd() {\n    }\n' : ''}}\n`,
  ],
];

describe.each(['\n', '\r\n'])('a test inside a source file whose lines end in %j', (lineEnd) => {
  it.each(FILES)('is split from the fix, and joined again: %s', (_, path, write) => {
    const text = (body: string, hasTest: boolean) => write(body, hasTest).replaceAll('\n', lineEnd);
    const patch = [change(path, text('wrong', false), text('right', true))];
    const sides = splitSides(patch);
    expect(contents(sides.test)).toEqual({ [path]: text('wrong', true) });
    expect(contents(sides.source)).toEqual({ [path]: text('right', false) });
    expect(contents(joinSides(sides))).toEqual(contents(patch));
  });
});

it.each([
  ['the doctest of a new function', 'a.py', 'x = 1\n', 'x = 1\n\n\ndef new():\n    """\n    >>> new()\n    """\n'],
  ['a regular expression', 'a.js', 'f();\n', 'if (/a/.test(s)) {\n  g();\n}\nf();\n'],
])('leaves %s on the source side', (_, path, before, after) => {
  expect(splitSides([change(path, before, after)]).test).toEqual([]);
});

it('looks inside source files beside a test file only where the runner finds tests there', () => {
  const patch = [
    change('a.py', 'def test_a():\n    assert 1\n', 'def test_a():\n    pass\n'),
    change('tests/test_b.py', '', 'x'),
  ];
  const testPaths = (files: string[]) =>
    Object.keys(contents(splitSides(patch, { files: new Set(files), harness: '' }).test));
  expect(testPaths([])).toEqual(['tests/test_b.py']);
  expect(testPaths(['a.py'])).toEqual(['a.py', 'tests/test_b.py']);
});

it.each([
  ['python3 check.py', 'check.py', true],
  ['make && sh ./scripts/run-checks.sh', 'scripts/run-checks.sh', true],
  ['node scripts/run.js', 'scripts/run.js', true],
  ['', 'src/slug.fixtures.json', true],
  ['', 'src/ab-test.js', false],
  ['python3 setup.py test', 'setup.py', false],
  ['python3 main.py', 'main.py', false],
  ['npm test', 'src/check.js', false],
])('under the command %j, takes %s for a test: %s', (command, path, isTest) => {
  expect(splitSides([change(path, 'a', 'b')], { files: new Set(), harness: command }).test).toHaveLength(
    Number(isTest),
  );
});

it('puts the commands of a CMakeLists.txt that register a test on the test side', () => {
  const library = (flags: string) =>
    `project(Latest)\nadd_library(half src/half.c)\ntarget_compile_options(half ${flags})\n`;
  const registration = 'add_executable(odd_test # (new\n  tests/odd.c)\nadd_test(NAME odd COMMAND odd_test)\n';
  const patch = [
    change('CMakeLists.txt', library('-O2'), library('-fwrapv') + registration),
    { path: 'tests/odd.c', before: null, after: file('int main() {}') },
  ];
  const sides = splitSides(patch);

  expect(contents(sides.test)['CMakeLists.txt']).toBe(library('-O2') + registration);
  expect(contents(sides.source)).toEqual({ 'CMakeLists.txt': library('-fwrapv') });
  expect(contents(joinSides(sides))).toEqual(contents(patch));
});
