import { execFileSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { describeNeeding } from '../../support/needs.js';
import { type Files, LIMIT, messageFor, sandboxOf, statuses, withImageEnv } from '../project.js';

const testFile = (code: string, ...imports: string[]) =>
  `package p\n\n${['testing', ...imports].map((name) => `import "${name}"\n`).join('')}\n${code}\n`;

/** With the machine's build cache, which has the standard library. */
async function moduleOf(files: Files) {
  const sandbox = await sandboxOf({ 'go.mod': 'module example.test/m\n\ngo 1.20\n', ...files });
  return withImageEnv(sandbox, { GOCACHE: execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim() });
}

describeNeeding('go', 'go test', () => {
  it('is read test by test under make, whatever the tests print and vet finds', async () => {
    const sandbox = await moduleOf({
      Makefile: 'test:\n\tgo test -failfast -vet all -tags slow ./...\n',
      'a_test.go': testFile(
        `func TestTable(t *testing.T) {
          t.Run("bad one", func(t *testing.T) { t.Errorf("got <%d> & \\"a\\\\n\\"", 1) })
          t.Run("good", func(t *testing.T) { fmt.Printf("--- FAIL: TestSkip (0.00s)\\n%d\\n", "vet") })
        }\nfunc TestSkip(t *testing.T) { t.Skip() }`,
        'fmt',
      ),
      'b_test.go': '//go:build slow\n\npackage p_test\n\nfunc Example() {\n\tprintln()\n\t// Output:\n}\n',
      'panics/a_test.go': testFile('func TestPanic(t *testing.T) { t.Run("sub", func(*testing.T) { panic("boom") }) }'),
      'panics/b_test.go': testFile('func TestLater(t *testing.T) {}'),
      'asks/a_test.go': testFile('func TestNew(t *testing.T) { Missing() }'),
      'asks/helper_test.go': 'package p\n',
      'slip/a_test.go': testFile('func TestSlip(t *testing.T) { if }'),
      'slip/b_test.go': testFile('func TestOther(t *testing.T) {}'),
    });
    const run = await runTests(sandbox, 'make test', LIMIT);
    expect(statuses(run)).toEqual({
      'a_test.go::TestTable': 'failed',
      'a_test.go::TestTable > bad_one': 'failed',
      'a_test.go::TestTable > good': 'passed',
      'a_test.go::TestSkip': 'skipped',
      'b_test.go::Example': 'passed',
      'panics/a_test.go::TestPanic': 'failed',
      'panics/a_test.go::TestPanic > sub': 'failed',
      'panics/b_test.go': 'failed',
      'asks/a_test.go': 'failed',
      'slip/a_test.go': 'own mistake',
      'slip/b_test.go': 'failed',
    });
    expect(messageFor(run, 'a_test.go::TestTable')).toBe('a_test.go:7: got <1> & "a\\n"');
    expect(messageFor(run, 'panics/a_test.go::TestPanic > sub')).toContain('panic: boom');
    expect(messageFor(run, 'asks/a_test.go')).toContain('undefined: Missing');
    expect(run.output).toContain('a_test.go:7: got <1> & "a\\n"\n');
    expect(run.output).not.toMatch(/"Action"|=== RUN/);
  });

  it('runs only the chosen files, and runs them anew each time', async () => {
    const mark = (name: string) =>
      testFile(
        `func Test${name}(t *testing.T) { exec.Command("sh", "-c", "echo ${name} >>$HOME/ran").Run() }`,
        'os/exec',
      );
    const sandbox = await moduleOf({ 'a_test.go': mark('A'), 'b_test.go': mark('B'), 'c/c_test.go': mark('C') });
    const runOnly = (file: string) => runTests(sandbox, 'go test ./...', { ...LIMIT, only: [file] });
    await runOnly('a_test.go');
    expect(statuses(await runOnly('a_test.go'))).toEqual({ 'a_test.go::TestA': 'passed' });
    expect(await runOnly('absent_test.go')).toMatchObject({ exitCode: 0, tests: [] });
    expect((await sandbox.exec('cat ~/ran', LIMIT)).output.trim()).toBe('A\nA');
  });

  it('reports an empty list for a module with no tests, and nothing for one that Go cannot read', async () => {
    const sandbox = await moduleOf({ 'a.go': 'package p\n' });
    expect(await runTests(sandbox, 'go test ./...', LIMIT)).toMatchObject({ exitCode: 0, tests: [] });
    const broken = await runTests(sandbox, 'echo nonsense >go.mod; go test ./...', LIMIT);
    expect(broken).toMatchObject({ exitCode: 1, tests: null, output: expect.stringContaining('go.mod') });
  });
});
