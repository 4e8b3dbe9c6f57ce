import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { describeNeeding } from '../../support/needs.js';
import { folderOf, treeOf } from '../../support/trees.js';
import { CALC_JS, candidatesFor, filesOf, JAVASCRIPT, PYTHON } from './support.js';

const ISSUE = '`double(2)` returns 5, expected 4. `mean([0.1, 0.2])` correctly returns 0.15. `later(1)` should be 2.';
const { 'tests/test_core.py': _, ...UNTESTED_PYTHON } = PYTHON;

/** The exit status of the command with the written test, before the fix and after it. */
async function statuses(files: Record<string, string>, command: string) {
  const [test] = await candidatesFor(await treeOf(files), ISSUE, command);
  const fixed = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace('2 + 1', '2')]));
  const run = async (sources: Record<string, string>) =>
    (await execa(command, { shell: true, reject: false, cwd: await folderOf({ ...sources, ...filesOf(test) }) }))
      .exitCode;
  return [await run(files), await run(fixed)];
}

it.each([
  ['among other tests', JAVASCRIPT],
  ['as the first test', { 'calc.mjs': CALC_JS }],
])('fails under node:test until the bug is fixed, %s', async (_place, files) => {
  expect(await statuses(files, 'node --test')).toEqual([1, 0]);
});

describeNeeding('pytest', 'a test in Python', () => {
  it.each([
    ['python3 -m pytest', PYTHON],
    ['python3 -m unittest', UNTESTED_PYTHON],
  ])('fails under %s until the bug is fixed', async (command, files) => {
    expect(await statuses(files, command)).toEqual([1, 0]);
  });
});
