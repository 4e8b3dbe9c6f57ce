import { expect, it } from '@jest/globals';
import { PatchPilotError } from '../../src/core/errors.js';
import { replay } from '../../src/core/run-state.js';
import { dependencyMap } from '../../src/report/dependency-map.js';
import { play, roundsUp, uses, writesTest } from '../support/engine.js';

it('starts the agent from the ranking, and logs the files that were considered', async () => {
  const helpers = Array.from({ length: 40 }, (_, n) => `def helper${n}(): return '${'-'.repeat(160)}'\n`).join('');
  const { toldBefore, events } = await play({
    task: { title: '`Book.last_page` is missing', body: 'It is one short.' },
    files: {
      'lib/book.py': `import lib.paper\n${helpers}class Book:\n    def last_page(self, size):\n        pass\n`,
      'lib/paper.py': '',
      'test/test_book.py': 'import lib.book',
    },
    turns: [writesTest, roundsUp],
  });

  expect(toldBefore(0)).toContain('1. lib/book.py: defines');
  expect(toldBefore(0)).toMatch(/last_page 43-44, and 22 more symbols\n<source>\n4[23]\|.*44\| +pass\n<\/source>/s);
  expect(toldBefore(0)).toContain('Nearest tests: test/test_book.py');
  expect(toldBefore(0)).toContain('1|import lib.book');
  const map = dependencyMap(replay(events));
  expect(map).toMatch(/## 1\. `lib\/book.py`.*`Book.last_page`, lines 43 to 44.*Imports: `lib\/paper.py`/s);
  expect(map).toMatch(/`test\/last.test.sh`\n\n- Changed by candidate 1/);
  expect(events.filter(({ type }) => type === 'ranked')).toHaveLength(1);
});

it('fixes the bug even if no map can be made', async () => {
  const failure = new PatchPilotError('source_failed', 'No map.', '');
  const mapCache = { load: () => Promise.reject(failure), async save() {} };
  const { ending, errors } = await play({ turns: [writesTest, roundsUp], mapCache });
  expect([ending.outcome, errors]).toEqual(['verified', [failure]]);
});

it('shows the likely function with those that it calls, and not the file that only declares its type', async () => {
  const filler = Array.from({ length: 90 }, (_, n) => `function other${n}() { return '${'-'.repeat(80)}'; }\n`).join(
    '',
  );
  const { toldBefore } = await play({
    task: { title: '`lastPage` is one short', body: 'See `lastPage`.' },
    files: {
      'book.d.ts': 'export function lastPage(size: number): number;\n',
      'book.js': `function halve(n) { return n >> 1; }\n${filler}export function lastPage(size) { return halve(pad(size)); }\nimport { pad } from './page.js';\n`,
      'page.js': 'export function trim(n) { return n; }\nexport function pad(n) { return n + 1; }\n',
    },
    turns: [uses('give_up', { reason: 'No idea.' })],
  });
  expect(toldBefore(0)).toMatch(/1\. book\.js.*<source>\n1\|function halve.*\n--\n92\|export function lastPage/s);
  expect(toldBefore(0)).toContain('From page.js\n<source>\n2|export function pad');
});

it('keeps room for the function that the issue calls, though a long one has more of its words', async () => {
  const lines = (text: string, length: number) => `  ${text}\n`.repeat(length);
  const { toldBefore } = await play({
    task: {
      title: 'A chapter repeats',
      body: 'After bind(chapters), the footnote and the margin of a chapter repeat.',
    },
    files: {
      'book.js': [
        `function layOut(chapter) {\n${lines('repeat(chapter.footnote, chapter.margin);', 65)}}`,
        `function bind(all) {\n${lines('all = all.concat(all.slice(-1));', 15)}}`,
      ].join('\n'),
    },
    turns: [uses('give_up', { reason: 'No idea.' })],
  });
  expect(toldBefore(0)).toContain('68|function bind');
});
