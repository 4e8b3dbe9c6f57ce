import { expect, it } from '@jest/globals';
import { readSuite } from '../../../src/bench/repair/suite.js';
import { folderOf } from '../../support/trees.js';

const FOLDERS = { 'one/repo/a.py': '', 'one/hidden/b.py': '' };
const CASE = { ...FOLDERS, 'one/case.yml': 'hidden_test: make', 'one/issue.md': 'It breaks' };

it('reads a case as a person may have saved it, and passes over what is no case', async () => {
  const folder = await folderOf({
    ...FOLDERS,
    'one/Case.YAML': '\ufeffHidden-Test: make check\r\ntest_command:\r\ntimeout: 5\r\n',
    'one/ISSUE.md': '\ufeff# It breaks\r\nBadly\r\n',
    'results/report.md': '',
  });
  const issue = { title: 'It breaks', body: 'Badly\n' };

  expect(readSuite(folder)).toMatchObject([{ id: 'one', issue, hiddenTest: 'make check', timeoutMs: 5000 }]);
  expect(readSuite(`${folder}/one`)).toEqual(readSuite(folder));
});

it.each<[string, Record<string, string>]>([
  ['holds no cases', { 'notes.md': '' }],
  ['has no file case.yml', FOLDERS],
  ['has no folder repo/', { 'one/case.yml': 'hidden_test: make', 'one/issue.md': 'It breaks', 'one/repo': '' }],
  ['issue.md is empty', { ...CASE, 'one/issue.md': '\n' }],
  ['hidden_test: must be a shell command', { ...CASE, 'one/case.yml': '' }],
  ['Unrecognized key: "timout"', { ...CASE, 'one/case.yml': 'hidden_test: make\ntimout: 3' }],
  ['not valid YAML', { ...CASE, 'one/case.yml': 'hidden_test: [' }],
])('refuses a suite with the words: %s', async (words, files) => {
  const folder = await folderOf(files);

  expect(() => readSuite(folder)).toThrow(words);
});
