import { describe, expect, it } from '@jest/globals';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { LIMIT, run, sandboxOf, statuses } from '../project.js';

const report = (attributes = '', inside = '') =>
  `<testsuite><testcase name="adds" ${attributes}>${inside}</testcase></testsuite>`;
const PASSED = { '(tests)::adds': 'passed' };

describe('a command that is no known runner', () => {
  it('is read from the JUnit XML that it writes in the workspace, each time that it does', async () => {
    const sandbox = await sandboxOf({ 'out/a b.xml': report('file="old.sh"') });
    const command = `cd out; trap : EXIT; exec echo '${report()}' >'a b.xml'`;
    expect(statuses(await runTests(sandbox, command, LIMIT))).toEqual(PASSED);
    expect(statuses(await runTests(sandbox, command, LIMIT))).toEqual(PASSED);
    expect(await runTests(sandbox, 'true', LIMIT)).toMatchObject({ exitCode: 0, tests: null });
  });

  it('is read from JUnit XML and TAP in the folder that it is offered', async () => {
    const command = `cd "$PATCHPILOT_REPORTS"; echo '${report('file="t/a.lua"', '<error/>')}' >a.xml
      printf '1..1\\nok 1 adds\\n' >b.tap; echo done >notes.txt; exit 4`;
    const result = await run(command, {});
    expect([result.exitCode, statuses(result)]).toEqual([4, { ...PASSED, 't/a.lua::adds': 'failed' }]);
  });

  it("finds the file of a class in the report's own module", async () => {
    const files = { 'a/test/p/SumTest.kt': '', 'b/test/p/SumTest.kt': '', 'b/test/q/SumTest.kt': '' };
    const result = await run(`echo '${report('classname="p.SumTest$Small"')}' >b/report.xml`, files);
    expect(statuses(result)).toEqual({ 'b/test/p/SumTest.kt::Small > adds': 'passed' });
  });

  it('keeps tests whose file is unknown when only some files are wanted', async () => {
    const result = await runTests(await sandboxOf({}), `printf 'not ok 1 adds\\n1..1\\n'; exit 1`, {
      ...LIMIT,
      only: ['t/a.t'],
    });
    expect([result.exitCode, statuses(result)]).toEqual([1, { '(tests)::adds': 'failed' }]);
  });

  it.each([
    ['touches a checked-in report', 'touch old.xml'],
    ['copies a checked-in report', 'cp old.xml new.xml'],
    ['leaves half a report beside a whole one', `echo '${report()}' >a.xml; echo '<testsuite><testc' >b.xml`],
    ['fails after a report of passes', `echo '${report()}' >a.xml; exit 1`],
    ['fails after printing passes', `printf '1..1\\nok 1 - adds\\n'; exit 1`],
    ['succeeds after printing a failure', `printf '1..1\\nnot ok 1 - adds\\n'`],
    ['prints more tests than are kept', 'echo 1..9000; seq 9000 | sed "s/.*/ok & - adds/"'],
  ])('has only its exit status if it %s', async (_, command) => {
    expect((await run(command, { 'old.xml': report('classname="Old"') })).tests).toBeNull();
  });
});
