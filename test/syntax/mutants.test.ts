import { describe, expect, it } from '@jest/globals';
import { mutantsOf } from '../../src/syntax/mutants.js';

async function mutated(path: string, text: string, lines = text.split('\n').map((_, index) => index + 1)) {
  return (await mutantsOf(path, Buffer.from(text), new Set(lines))).map(({ bytes }) => bytes.toString());
}

describe('mutantsOf', () => {
  it.each([
    ['a.js', 'x = a < b', 'x = a <= b'],
    ['a.js', 'x = a === b', 'x = a !== b'],
    ['a.mjs', 'x = a && b', 'x = a || b'],
    ['a.js', 'x += a', 'x -= a'],
    ['a.js', 'x = !a', 'x = a'],
    ['a.js', 'x = Math.min(a, b)', 'x = Math.max(a, b)'],
    ['a.js', 'if (a) f();', 'if (false) f();'],
    ['a.js', 'if (a) f();', 'if (!(a)) f();'],
    ['a.js', 'if (a) f();', 'if (a) ;'],
    ['a.ts', 'const x: number = f(a,  b);', 'const x: number = f(b,  a);'],
    ['a.tsx', 'const x = <p a={true} />;', 'const x = <p a={false} />;'],
    ['a.py', 'x = a[1]', 'x = a[0]'],
    ['a.py', 'x = a not in b', 'x = a in b'],
    ['a.py', 'x = a is None', 'x = a is not None'],
    ['a.py', 'x = not a', 'x = a'],
    ['a.py', 'x = a if b else c', 'x = a if True else c'],
    ['a.py', 'if a:\n    raise E\n', 'if a:\n    pass\n'],
  ])('in %s turns %j into %j', async (path, text, mutant) => {
    expect(await mutated(path, text)).toContain(mutant);
  });

  it.each([
    ['a comment', 'a.js', '// a < 1'],
    ['a type', 'a.ts', 'type A = 1 | true; let b: Array<2>;'],
    ['an import', 'a.py', 'from a import *'],
    ['a log line', 'a.py', 'logger.info("%d", n + 1)'],
    ['the text of an error', 'a.js', 'const e = new RangeError(n + 1);'],
    ['a docstring', 'a.py', '"""1 + 1"""'],
    ['a join of texts', 'a.py', 'x = a + "s"'],
    ['an unknown language', 'a.go', 'x = 1'],
    ['a huge file', 'a.js', `x = 1 //${' '.repeat(1_100_000)}`],
  ])('leaves %s alone', async (_, path, text) => {
    expect(await mutated(path, text, [1])).toEqual([]);
  });

  it('makes no edit that is plainly equivalent, or does not parse', async () => {
    expect(await mutated('a.py', 'x = max(a, b) + 0')).not.toContain('x = max(b, a) + 0');
    expect(await mutated('a.py', 'x = a + 0')).not.toContain('x = a - 0');
    expect(await mutated('a.js', 'x = { 0: a };')).toEqual(['x = { 1: a };', ';']);
  });

  it('puts the boundary first, keeps to the lines asked for, and repeats nothing', async () => {
    const text = 'a = 1\nif a < 2 and True:\n    b = 3\nif True:\n    pass\n';
    const mutants = await mutantsOf('a.py', Buffer.from(text), new Set([2, 4]));

    expect(mutants[0]).toMatchObject({ line: 2, from: '<', to: '<=' });
    expect(new Set(mutants.map(({ line }) => line))).toEqual(new Set([2, 4]));
    expect(new Set([text, ...mutants.map(({ bytes }) => bytes.toString())]).size).toBe(mutants.length + 1);
  });

  it.each([
    ['utf8', '\ufeff# é 😀\r\nx = "ü😀" < b\r\n'],
    ['latin1', '# é\nx = "ü" < b'],
  ] as const)('keeps every other byte of a file in %s', async (encoding, text) => {
    const [first] = await mutantsOf('a.py', Buffer.from(text, encoding), new Set([2]));
    expect(first?.bytes).toEqual(Buffer.from(text.replace('<', '<='), encoding));
  });

  it('works beside a syntax error, and in a very deep tree', async () => {
    expect(await mutated('a.js', 'x = a < b;\nlet = = ;', [1])).toContain('x = a <= b;\nlet = = ;');
    expect(await mutated('a.js', `x = a${' + a'.repeat(20_000)};\nf();`, [2])).toHaveLength(1);
  });
});
