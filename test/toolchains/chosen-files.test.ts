import { expect, it } from '@jest/globals';
import { runTests } from '../../src/toolchains/run-tests.js';
import { describeNeeding } from '../support/needs.js';
import { type Files, LIMIT, nodeTests, sandboxOf, statuses } from './project.js';

/** The file that is not chosen would fail, and leave a mark. */
async function runOnly(command: string, chosen: string, files: Files) {
  const sandbox = await sandboxOf(files);
  const run = await runTests(sandbox, command, { ...LIMIT, only: [chosen] });
  return { exitCode: run.exitCode, tests: statuses(run), mark: await sandbox.workspace.read('ran', 10) };
}

const leavesMark = `test('b', () => { require('fs').writeFileSync('ran', ''); throw 1; });`;

it.each([
  ['node --test', nodeTests],
  ['npm exec --offline --call jest', (code: string) => code],
])('runs only the chosen file under %s', async (command, wrap) => {
  const files = { 'package.json': '{}', 'a (1).test.js': wrap(`test('a', () => {});`), 'b.test.js': wrap(leavesMark) };
  expect(await runOnly(command, 'a (1).test.js', files)).toEqual({
    exitCode: 0,
    tests: { 'a (1).test.js::a': 'passed' },
    mark: null,
  });
});

describeNeeding('pytest', 'pytest', () => {
  it('runs only the chosen file', async () => {
    const files = {
      'test_a.py': 'def test_a(): pass\n',
      'test_b.py': 'def test_b():\n    open("ran", "w")\n    assert 0\n',
    };
    expect(await runOnly('python3 -m pytest', 'test_a.py', files)).toEqual({
      exitCode: 0,
      tests: { 'test_a.py::test_a': 'passed' },
      mark: null,
    });
  });
});
