import { expect, it } from '@jest/globals';
import { mapCode } from '../../src/codemap/map.js';
import { rankFiles } from '../../src/codemap/ranking/index.js';
import { findMentions } from '../../src/codemap/ranking/mentions.js';
import type { PastCommit } from '../../src/core/ports/source.js';
import { signal, viewOf } from './views.js';

const SHOP = {
  'README.md': 'A shop.',
  'shop/basket.py':
    'from money.cents import halve\n\ndef add(item):\n    pass\n\ndef split_bill(x):\n    return halve(x)\n',
  'shop/depot.py': 'def take(n):\n    raise ValueError(f"only {n} units remain on the shelf")\n',
  'shop/post.py': 'def send(parcel):\n    pass\n\ndef fee(parcel):\n    return parcel.maxWeight * courier_rate\n',
  'money/cents.py': 'def halve(x):\n    return x // 2\n',
  'tests/test_post.py': 'def test_fee():\n    assert courier_rate and maxWeight and courier\n',
};

async function rank(title: string, body = '', history: PastCommit[] = []) {
  const tree = viewOf(SHOP, history);
  return rankFiles(tree, await mapCode(tree, signal), { title, body }, signal);
}

it.each([
  ['a path', 'Typo', 'See README.md.', 'README.md', 'is named in the issue', undefined],
  ['a frame', 'Crash', 'File "C:\\app\\shop\\post.py", line 2, in x', 'shop/post.py', 'is in the stack trace', 'send'],
  ['a message', 'Crash', 'only 3 units remain on the shelf', 'shop/depot.py', 'has text that the issue quotes', 'take'],
  ['a definition', '`split_bill` is off', '', 'shop/basket.py', 'defines "split_bill"', 'split_bill'],
  ["a file's name", 'Depots are slow', '', 'shop/depot.py', 'its path is like "Depots"', undefined],
  ['words in any form', 'Couriers ignore --max-weight', '', 'shop/post.py', 'has the words', 'fee'],
])('ranks a file and a function by %s, and says so', async (_by, title, body, path, why, name) => {
  const [first] = await rank(title, body);
  expect(first).toMatchObject({ path, why: expect.stringContaining(why) });
  expect(first?.functions[0]?.name).toBe(name);
});

it('follows the imports of the leading file', async () => {
  expect((await rank('`split_bill` is off'))[1]).toMatchObject({
    path: 'money/cents.py',
    why: 'is imported by shop/basket.py',
  });
});

it('goes by what past commits said', async () => {
  const history = [
    { subject: 'Mend the rounding', paths: ['money/cents.py', 'gone.py'] },
    { subject: 'Tidy', paths: ['shop/post.py'] },
  ];
  expect((await rank('Rounding', '', history))[0]).toMatchObject({
    path: 'money/cents.py',
    why: 'was changed for "Mend the rounding"',
  });
});

it.each([
  ['words that the code lacks', 'nothing here matches'],
  ["a template's comments and headings", '<!-- courier -->\r\n### Parcel\r\n- [x] depot\r\nbasket: 1.2.3'],
  ['a flood of text', `${'a/'.repeat(300_000)}${'-x'.repeat(100_000)}`],
])('ranks nothing for %s', async (_what, body) => {
  expect(await rank('壊れた', body)).toEqual([]);
});

it.each([
  [
    '  File "/x/app/a.py", line 3, in f\n  File "/x/app/b.py", line 4, in g',
    'app/b.py:4 1 frame, app/a.py:3 0.5 frame',
  ],
  ['    at f (file:///x/web/c.js:3:9)\n    at g (/x/web/d.js:4:1)', 'web/c.js:3 1 frame, web/d.js:4 0.5 frame'],
  ['\tat shop.Cart.total(Cart.java:12)', 'src/main/shop/Cart.java:12 1 frame'],
  ['https://example.com/o/r/blob/main/app/a.py#L7', 'app/a.py:7 1'],
  ['It is in `util.py`.', 'app/util.py:null 0.5, web/util.py:null 0.5'],
  ['/usr/lib/other/Cart.java', ''],
])('finds the files in %j', (text, expected) => {
  const paths = [
    'app/a.py',
    'app/b.py',
    'app/util.py',
    'web/c.js',
    'web/d.js',
    'web/util.py',
    'src/main/shop/Cart.java',
  ];
  const found = findMentions(text, paths).map((m) => `${m.path}:${m.line} ${m.strength}${m.isFrame ? ' frame' : ''}`);
  expect(found.join(', ')).toBe(expected);
});
