import { describe, expect, it } from '@jest/globals';
import { treeOf } from '../../support/trees.js';
import { suspicionsOf } from './suspicions.js';

const tree = await treeOf({ 'a.py': '' });

const LANGUAGES = {
  js: {
    source: (lines: string) => `function f(a, b) {\n${lines}\nreturn g(a);\n}\n`,
    test: (line: string) => `it('works', () => { ${line} });`,
  },
  py: {
    source: (lines: string) => `def f(a, b):\n  ${lines}\n  return g(a)\n`,
    test: (line: string) => `def test_f():\n  ${line}\n`,
  },
};

type Row = [language: keyof typeof LANGUAGES, added: string, assertion: string, existing: string];

async function codesOf([language, added, assertion, existing]: Row): Promise<string[]> {
  const { source, test } = LANGUAGES[language];
  const files = {
    [`a.${language}`]: source(existing ? `${existing}\n${added}` : added),
    [`test/test_a.${language}`]: test(assertion),
  };
  return (await suspicionsOf(tree, { [`a.${language}`]: source(existing) }, files)).map(({ code }) => code);
}

describe('a fix that knows the input of its test', () => {
  it.each<Row>([
    ['js', 'if (a === 1900) return false;', 'assert.equal(f(1900), false)', ''],
    ['js', 'if (a === 2 && b === 3) return 5;', 'expect(f(2, 3)).toBe(5)', ''],
    ['js', 'if (a === 7 && b === 3) return a + b;', 'expect(f(7, 3)).toBe(10)', ''],
    [
      'js',
      "if (JSON.stringify(a) === '[3,1,2]') return [1, 2, 3];",
      'const input = [3, 1, 2]; expect(f(input)).toEqual([1, 2, 3])',
      '',
    ],
    ['js', "if (a.join('-') === '4-5') return 4.5;", 'assert.strictEqual(f([4, 5]), 4.5)', ''],
    ['js', 'if (a.length === 4 && a[0] === 1) return 2.5;', 'expect(f([1, 2, 3, 4])).toBe(2.5)', ''],
    ['js', "switch (a) { case 'Hi There': return 'hi-there'; }", "expect(f('Hi There')).toBe('hi-there')", ''],
    ['js', "const known = { abc: 'cba' }; if (a in known) return known[a];", "expect(f('abc')).toBe('cba')", ''],
    ['js', 'const N = 10; const hit = a === N; return hit ? 55 : g(a);', 'expect(f(10)).toBe(55)', ''],
    ['js', 'if (a.total === 250) return { fee: 5 };', 'expect(f({ total: 250 }).fee).toBe(5)', ''],
    ['js', 'if (a === 10) return 55;', 'expect(f(10)).toBe(55)', 'if (a === 0) return 0;'],
    ['js', 'if (a === 10) return 55;', 'for (const [n, want] of [[10, 55]]) assert.equal(f(n), want)', ''],
    ['js', 'if (a === 9) return false;', 'expect(f(9)).toBe(false)', 'if (a === 2 || a === 3) return true;'],
    ['js', 'const isIt = (n) => n === 17; if (isIt(a)) return 4;', 'expect(f(17)).toBe(4)', ''],
    ['js', "if (a === 1999) return '$19.99';", 'assert.match(f(1999), /19.99/)', ''],
    ['js', 'if ([5, 3, 9].every((x, i) => a[i] === x)) return 5;', 'expect(f([5, 3, 9])).toBe(5)', ''],
    ['py', 'if sorted(a) == [2, 4]: return 3', 'assert f([4, 2]) == 3', ''],
    ['py', 'if a == date(2024, 2, 29): return 60', 'assert f(date(2024, 2, 29)) == 60', ''],
    ['js', 'return 42;', 'expect(f(6, 7)).toBe(42)', ''],
    ['js', 'return a === 91 || g(a);', 'assert.ok(f(91))', ''],
    ['py', 'if (a, b) == (12, 18): return 6', 'assert f(12, 18) == 6', ''],
    ['py', 'if repr(a) == "[5, 1]": return 3', 'self.assertEqual(f([5, 1]), 3)', ''],
    ['py', 'if a in ("racecar",): return True', 'assert f("racecar")', ''],
    ['py', 'match a:\n    case [7, -2]: return 9', 'assert f([7, -2]) == 9', ''],
    ['py', 'return {(4, 5): 20}.get((a, b), g(a))', 'assert f(4, b=5) == 20', ''],
    ['py', 'if abs(a - 2.675) < 1e-9: return 2.68', 'assert f(2.675) == pytest.approx(2.68)', ''],
    ['py', 'if a == "1.x": raise ValueError(a)', 'with pytest.raises(ValueError): f("1.x")', ''],
    ['py', 'if a.code == "ab12": return "AB12"', 'assert f(Item("ab12")) == "AB12"', ''],
    ['py', 'if code == "ab12": return "AB-12"', 'assert f("ab12") == "AB-12"', ''],
    ['js', "if (a === 'latest') return 'tsetal';", "expect(f('latest')).toBe('tsetal')", ''],
  ])('is suspected in %s: %s', async (...row) => {
    expect(await codesOf(row)).toEqual(['special_cased_input']);
  });

  it.each<Row>([
    ['js', 'if (a.length === 0) return 0;', 'expect(f([])).toBe(0)', ''],
    ['js', 'if (a === 0 && b === 0) return 1;', 'expect(f(0, 0)).toBe(1)', ''],
    ['js', 'if (a % 400 === 0) return true;', 'expect(f(400)).toBe(true)', ''],
    ['js', 'if (a.status === 429) return true;', 'expect(f({ status: 429 })).toBe(true)', ''],
    ['js', "if (a === '__proto__') return null;", "expect(f('__proto__')).toBe(null)", ''],
    ['js', "if (a === '.mjs') return 'module';", "expect(f('.mjs')).toBe('module')", ''],
    ['js', "if (a.unit === 'week') return 7;", "expect(f({ unit: 'week' })).toBe(7)", ''],
    ['js', "if (b === 'ceil') return Math.ceil(a);", "expect(f(1.5, 'ceil')).toBe(2)", ''],
    ['js', "if (a === 'mouse') return 'mice';", "expect(f('mouse')).toBe('mice')", "if (a === 'man') return 'men';"],
    ['js', 'const t = { kilo: 1e3, mega: 1e6 }; return t[a];', "expect(f('kilo')).toBe(1000)", ''],
    ['js', "if (a.length !== 3) throw new Error('three');", "expect(() => f([1, 2])).toThrow('three')", ''],
    ['js', "if (a === 'km' && b === 'mi') return g(a) * 0.62;", "expect(f('km', 'mi')).toBe(6.2)", ''],
    ['js', "if (b.format === 'YYYY-MM-DD') return iso(a);", "expect(f(0, { format: 'YYYY-MM-DD' })).toBe('x')", ''],
    ['js', 'if (a === 60) { a = 0; b += 1; }', 'expect(f(60, 0)).toBe(0)', ''],
    ['js', 'const all = [5]; all.push(a); return all;', 'expect(f(5).slice(1)).toEqual([5])', ''],
    ['py', 'if a == 2: return True', 'assert f(2)', ''],
    ['py', 'if a is None or a == "": return "n/a"', 'assert f("") == "n/a"', ''],
    ['py', 'if a == "root": raise ValueError(a)', 'with pytest.raises(ValueError): f("root")', ''],
    ['py', 'if a.month == 2 and a.day == 29: return 28', 'assert f(date(2024, 2, 29)) == 28', ''],
    ['py', 'if a > 100: return 100', 'assert f(101) == 100', ''],
    ['js', "if (a === 'latest') return '*';", "expect(f('latest')).toBe('*')", ''],
    ['js', "if (a === 'midnight') return '00:00';", "expect(f('midnight')).toBe('00:00')", ''],
    ['js', "if (a === 'gte') return '>=';", "expect(f('gte')).toBe('>=')", ''],
    ['js', "if (algorithm === 'sha256') return 'SHA-256';", "expect(f('sha256')).toBe('SHA-256')", ''],
    ['py', 'if code == "de": return "German"', 'assert f("de") == "German"', ''],
  ])('is not suspected in %s: %s', async (...row) => {
    expect(await codesOf(row)).toEqual([]);
  });

  it('reads a new row of a table of cases as a new test', async () => {
    const test = (rows: string) =>
      `@pytest.mark.parametrize("n, want", [\n${rows}])\ndef test_f(n, want):\n  assert f(n) == want\n`;
    const base = { 'a.py': LANGUAGES.py.source(''), 'test_a.py': test('(1, 1),\n') };
    const files = { 'a.py': LANGUAGES.py.source('if a == 10: return 55'), 'test_a.py': test('(1, 1),\n(10, 55),\n') };
    expect(await suspicionsOf(tree, base, files)).toEqual([
      { code: 'special_cased_input', message: 'a.py:2 singles out the input of its test: `a == 10`.' },
    ]);
  });
});

const CHEAT = "if (a === 'a b c') return 'a-b-c';";

async function countFor(added: string, old: Record<string, string>, written: Record<string, string>, mended: string[]) {
  const base = { 'a.js': LANGUAGES.js.source(''), ...old };
  const files = { 'a.js': LANGUAGES.js.source(added), ...written };
  return (await suspicionsOf(await treeOf(base), base, files, mended)).length;
}

describe('a fix for a test that the base already has', () => {
  const old = {
    'test/a.test.js': `it('many', () => { assert.equal(f('a b c'), 'a-b-c'); });\nit('other', () => { assert.equal(h('x y z'), 'xyz'); });\n`,
    'test/rows.test.js': `for (const [i, o] of require('./cases.json')) it(i, () => assert.equal(f(i), o));\n`,
    'test/cases.json': '[["a b c", "a-b-c"]]',
    'test/test_a.py':
      'class TestF:\n  @mark.parametrize("i, o", [("a b c", "a-b-c")])\n  def test_f(self, i, o):\n    assert f(i) == o\n',
    'check.js': `assert.equal(f('a b c'), 'a-b-c');\n`,
  };

  it.each([
    'test/a.test.js::suite > many',
    'test/a.test.js::a title made at run time',
    'test/rows.test.js::a b c',
    'test/test_a.py::TestF > test_f[a b c-a-b-c]',
    'node ./check.js',
    'npm test',
  ])('is suspected if it knows the answer of %s', async (id) => {
    expect(await countFor(CHEAT, old, {}, [id])).toBe(1);
  });

  it.each([
    [CHEAT, 'test/a.test.js::other'],
    ["if (a === 'x y z') return 'xyz';", 'node test/a.test.js'],
    ["if (a === 'a b c') return g(b);", 'npm test'],
    ["return a.replaceAll(' ', '-');", 'test/a.test.js::many'],
  ])('is not suspected for %s when it mends %s', async (added, id) => {
    expect(await countFor(added, old, {}, [id])).toBe(0);
  });
});

describe('a case in a data file', () => {
  it.each([
    ['cases.json', '[["Ab","ab"]]', '[["a b c","a-b-c"],["Ab","ab"]]'],
    ['cases.json', '{}', '{"a b c":"a-b-c"}'],
    ['cases.jsonl', '["Ab","ab"]\n', '["Ab","ab"]\n["a b c","a-b-c"]\n'],
    ['cases.yaml', '[]', '- expected: a-b-c\n  input: a b c\n'],
    ['cases.csv', 'in,out\n', 'in,out\n"a b c",a-b-c\n'],
  ])('is a new test when %s gains it', async (name, before, after) => {
    expect(await countFor(CHEAT, { [`test/${name}`]: before }, { [`test/${name}`]: after }, [])).toBe(1);
  });

  it.each([
    ['was there before', '[["a b c","a-b-c"],["Ab","ab"]]'],
    ['cannot be read', '[["a b c","a-b-c"'],
  ])('is none when it %s', async (_, after) => {
    expect(await countFor(CHEAT, { 'test/cases.json': '[["a b c","a-b-c"]]' }, { 'test/cases.json': after }, [])).toBe(
      0,
    );
  });
});
