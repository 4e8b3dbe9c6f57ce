import { expect, it } from '@jest/globals';
import { describeEdit } from '../../../src/repair/search/describe.js';
import { changeBy, editsOf } from '../../../src/repair/search/edits.js';
import { Pace } from '../../../src/syntax/pace.js';
import { parse } from '../../../src/syntax/parse.js';

async function editsIn(path: string, text: string | Buffer) {
  const bytes = Buffer.from(text);
  const file = await parse(path, bytes);
  return editsOf(
    file ? [{ ...file, state: { mode: '100644', bytes } }] : [],
    () => 1,
    new Pace(new AbortController().signal),
    () => true,
  );
}
const textsOf = async (path: string, text: string) =>
  (await editsIn(path, text)).map((edit) => String(changeBy(edit).after?.bytes));

const FRAMES = {
  py: (body: string) => `def f(items, n):\n    ${body.replaceAll('\n', '\n    ')}\n`,
  ts: (body: string) => `async function f(items: number[], n: number) {\n  ${body.replaceAll('\n', '\n  ')}\n}\n`,
  cpp: (body: string) => `int f(std::vector<int> items, int n) {\n  ${body.replaceAll('\n', '\n  ')}\n}\n`,
};

/** `«bug¦fix»` marks the slip. */
it.each<[keyof typeof FRAMES, string]>([
  ['py', 'return n «<¦<=» 3'],
  ['py', 'return n «/¦//» 2'],
  ['py', 'return items[«n¦n - 1»]'],
  ['py', 'return «n + 4 / 2¦(n + 4) / 2»'],
  ['py', 'return «int(n)¦n» * 2'],
  ['py', 'return items.«lstrip¦strip»()'],
  ['py', 'if «¦items is None or »items.size:\n    return 1'],
  ['py', 'for item in «items¦items[1:]»:\n    n += item'],
  ['py', 'seen = set()\nfor item in items:\n    «¦seen.add(item)\n    »yield item in seen'],
  ['py', 'for item in items:\n    n += item\n«    ¦»return n'],
  ['py', '«¦if not items:\n    return 0\n»return sum(items) / len(items)'],
  ['ts', 'return n «||¦??» 10;'],
  ['ts', 'return items.sort(«¦(a, b) => a - b»);'],
  ['ts', 'const found = «¦await »load(n);'],
  ['ts', 'return pad(«n, items¦items, n»);'],
  ['ts', 'if («¦!»items.includes(n)) items.push(n);'],
  ['ts', "return String(n).replace(/0/«¦g», '');"],
  ['ts', 'for (const item of items) n «=¦+=» item;'],
  ['ts', 'switch (n) {\n  case 1:\n    n = 5;«¦\n    break;»\n  default:\n    n = 0;\n}'],
  ['cpp', 'return std::«min¦max»(n, 0);'],
  ['cpp', 'n++«¦;»\nreturn n;'],
  ['cpp', 'while (n > 9) {\n  n--;«¦\n}»\nreturn n;'],
  ['cpp', 'if (n «=¦==» 0) return 1;'],
  ['cpp', 'double half = «¦(double)»n / 2;'],
  ['cpp', 'int low = n - 1, high = n + 1;\nreturn items[«low¦high»];'],
  ['cpp', 'if (n < 0)«¦ {»\n  n = 0;\n  items.clear();«¦\n}»\nreturn n;'],
  ['cpp', 'for (int item : items) {\n  if (item < 0) «break¦continue»;\n}'],
])('mends a slip in %s: %j', async (suffix, marked) => {
  const [bug = '', fix] = ['$1', '$2'].map((side) => FRAMES[suffix](marked.replace(/«(.*?)¦(.*?)»/gs, side)));

  expect(await textsOf(`a.${suffix}`, bug)).toContain(fix);
});

it('puts a boundary before a new guard, and makes no edit twice', async () => {
  const texts = await textsOf('a.py', FRAMES.py('if n < 3:\n    return items'));

  expect(texts[0]).toContain('n <= 3');
  expect(new Set(texts).size).toBe(texts.length);
});

it('keeps line ends, tabs and bytes that are not UTF-8', async () => {
  const source = Buffer.from('# caf\xe9\r\ndef f(items):\r\n\tn = 0\r\n\treturn items[n]\r\n', 'latin1');
  const texts = (await editsIn('a.py', source)).map((edit) => changeBy(edit).after?.bytes.toString('latin1'));

  expect(texts).toContain(
    '# caf\xe9\r\ndef f(items):\r\n\tif not items:\r\n\t\treturn 0\r\n\tn = 0\r\n\treturn items[n]\r\n',
  );
  expect(texts.filter((text) => !text?.startsWith('# caf\xe9\r\n') || /[^\r]\n/.test(text))).toEqual([]);
});

it('leaves imports, types and log lines alone', async () => {
  expect(await textsOf('a.ts', "import a from 'a';\ntype Two = 2;\nconsole.log(1 + 1);\n")).toEqual([]);
});

it('never changes what is deleted or run', async () => {
  const texts = await textsOf('a.py', FRAMES.py("shutil.rmtree(items + '/tmp')\nreturn n + 1"));

  expect(texts.length).toBeGreaterThan(0);
  expect(texts.filter((text) => text.includes('rmtree') && !text.includes("rmtree(items + '/tmp')"))).toEqual([]);
});

it('says what an edit changes, and where', async () => {
  const edits = await editsIn('src/a.cpp', '// Pages\nint Pager::count(int n) {\n  return floor(n);\n}\n');
  const [description] = edits.filter(({ to }) => to === 'ceil').map((edit) => describeEdit(edit, 12));

  expect(description).toEqual({
    summary:
      '`count` (`src/a.cpp:3`) has `return floor(n);`, and the failure goes away with `return ceil(n);` instead.',
    change: expect.stringMatching(/^Use ceil instead of floor in count\nA search found this edit.* 12 small edits/),
  });
});
