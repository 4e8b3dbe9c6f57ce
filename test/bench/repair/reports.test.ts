import { expect, it } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import MarkdownIt from 'markdown-it';
import { Entrant } from '../../../src/bench/entrant.js';
import { fixLog } from '../../../src/bench/repair/fix-log.js';
import { markdownReport } from '../../../src/bench/repair/markdown.js';
import { NOTHING_RAN, type RepairRun, reportOf } from '../../../src/bench/repair/results.js';

const runWith = (parts: Partial<RepairRun>): RepairRun => ({
  ...NOTHING_RAN,
  case: 'a',
  model: 'none',
  repeat: 1,
  result: 'fixed',
  reason: null,
  ...parts,
});

it.each([
  ['=1+2', "'=1+2"],
  ['-x', "'-x"],
  ['@cached', "'@cached"],
  ['    ++i;', "'    ++i;"],
  ['say("a, b")\nnext', 'say("a, b")\nnext'],
])('keeps %j as text in the fix log', (after, cell) => {
  const csv = fixLog([runWith({ case: after, changes: [{ path: 'a', before: '', after }] })]);

  expect(parse(csv, { columns: true })).toMatchObject([{ case: cell, code_after: cell, success: 'true' }]);
});

it('lets no name, code or output become markup', () => {
  const text = 'a|b <img src=x> ```\n```\n<img src=y>';
  const changes = [{ path: text, before: text, after: text }];
  const runs = [runWith({ case: text, changes, result: 'verified_but_wrong', reason: text })];
  const plan = { suite: text, sandbox: 'local', startedAt: 'noon', cases: 1, repeat: 1 };

  const html = new MarkdownIt({ html: true }).render(markdownReport(reportOf(plan, [new Entrant(null)], runs)));

  expect(html).not.toContain('<img');
  expect(html).toContain('<td><code>a|b &lt;img');
});
