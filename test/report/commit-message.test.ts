import { expect, it } from '@jest/globals';
import { commitMessage } from '../../src/report/commit-message.js';

const LOGS = {
  none: [],
  short: ['fix: a thing', 'feat: a thing'],
  mixed: ['fix: mend it', 'Add a flag.', 'drop a flag', 'Tidy up.'],
  plain: ['Add a flag (#3)', 'Drop a flag\n\nfix: no subject.', 'Tidy up'],
  sentences: ['Add a flag. (#3)', 'Drop a flag.', 'Tidy up.', 'v1.2.0', '1.1.0'],
  small: ['add a flag', 'drop a flag', 'tidy up'],
  conventional: ['feat(cli)!: add a flag', 'fix: mend it', 'docs: say so', 'Merge a', 'Bump b', 'Revert "c"'],
  converted: [...Array(7).fill('feat: add a flag'), ...Array(20).fill('Add a flag')],
  scoped: ['feat(cli): Add a flag', 'fix(pager): Mend it', 'docs: Say so'],
  areas: ['cli: add a flag', 'pager: mend it', 'docs: say so', 'fix: a slip'],
  otherAreas: ['cli: add a flag', 'net/http: mend it', 'db: tidy up'],
  brackets: ['[New] add a flag', '[Fix] mend it', '[Docs] say so'],
  tickets: ['[CLI-1] Add a flag', '[CLI-2] Mend it', '[CLI-3] Say so'],
  capitals: ['ENH: Add a flag', 'BUG: Mend it', 'DOC: Say so'],
  emoji: ['✨ Add a flag', '📝 Say so', '♻️ Tidy up'],
};

it.each<[keyof typeof LOGS, string, string]>([
  ['none', 'Count the page', 'Count the page'],
  ['short', 'Count the page', 'Count the page'],
  ['mixed', 'count the page.', 'count the page.'],
  ['plain', 'count the page.', 'Count the page'],
  ['plain', 'pageCount rounds up', 'pageCount rounds up'],
  ['sentences', 'Count the page', 'Count the page.'],
  ['small', 'Count the page', 'count the page'],
  ['small', 'URL keeps its page', 'URL keeps its page'],
  ['conventional', 'Count the page', 'fix: count the page'],
  ['conventional', 'feat(pager): Count the page', 'feat(pager): count the page'],
  ['conventional', 'Fix: The page is missing', 'fix: the page is missing'],
  ['converted', 'Count the page', 'fix: count the page'],
  ['scoped', 'count the page', 'fix(pager): Count the page'],
  ['areas', 'Count the page', 'pager: count the page'],
  ['areas', 'pager: count the page', 'pager: count the page'],
  ['areas', 'Fix: The page is missing', 'pager: fix "The page is missing"'],
  ['otherAreas', 'Count the page', 'count the page'],
  ['brackets', 'Count the page', '[Fix] count the page'],
  ['tickets', 'Count the page', 'Count the page'],
  ['capitals', 'Fix: The page is missing', 'BUG: The page is missing'],
  ['emoji', 'Count the page', '🐛 Count the page'],
])('after a log that is %s, writes %j as %j', (log, subject, expected) => {
  const text = { subject, paragraphs: [], closes: null, paths: ['src/pager.js'] };

  expect(commitMessage(text, { pullRequestTemplate: null, commitMessages: LOGS[log] })).toBe(expected);
});

it('signs for nobody, skips no CI, and closes only its own issue', () => {
  const paragraphs = ['Also fixes #3.\nCo-authored-by: Ann <ann@x.example>', 'Signed-off-by: Bob <bob@x.example>'];

  expect(commitMessage({ subject: 'Honour [skip ci]', paragraphs, closes: 7 }, undefined)).toBe(
    'Honour skip ci\n\nAlso fixes #\u200b3.\n\nFixes #7',
  );
});
