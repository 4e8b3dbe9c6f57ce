import { expect, it } from '@jest/globals';
import { runTests } from '../../src/toolchains/run-tests.js';
import { describeNeeding } from '../support/needs.js';
import { verifiesFixture } from '../support/toolchain-story.js';
import { baselineOf } from './baseline.js';
import { LIMIT, messageFor, run, sandboxOf, statuses } from './project.js';

const testClass = (name: string, body: string) =>
  `<?php\nclass ${name} extends PHPUnit\\Framework\\TestCase {\n${body}\n}`;
const PASSING = 'function testIt() { $this->assertTrue(true); }';
const SUITE = `<?php
namespace Acme;
require_once __DIR__ . '/Base.php';
class SumTest extends \\Base {
  function testFails() { $this->assertSame("it's [1]", '2'); }
  function testAsksForAClass() { new Nope(); }
  function testWaits() { $this->markTestSkipped(); }
  function testAssertsNothing() {}
  function testStartsARunner() { exec('phpunit inner', $lines, $status); $this->assertSame(0, $status); }
  /** @dataProvider rows */
  #[\\PHPUnit\\Framework\\Attributes\\DataProvider('rows')]
  function testRows($n) { $this->assertSame(1, $n); }
  static function rows() { return ['one' => [1], 'two' => [2]]; }
}`;

describeNeeding('php', 'PHP', () => {
  it('takes an issue to a verified fix with Composer and PHPUnit', () => verifiesFixture('php'));

  it('reads every test of PHPUnit, past a setting that stops at the first failure', async () => {
    const result = await run('phpunit --stop-on-error', {
      'phpunit.xml':
        '<phpunit stopOnFailure="true"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>',
      'inner/InnerTest.php': testClass('InnerTest', PASSING),
      'tests/Base.php': testClass('Base', PASSING).replace('class', 'abstract class'),
      'tests/SumTest.php': SUITE,
    });
    expect(statuses(result)).toEqual({
      'tests/SumTest.php::SumTest > testIt': 'passed',
      'tests/SumTest.php::SumTest > testFails': 'failed',
      'tests/SumTest.php::SumTest > testAsksForAClass': 'failed',
      'tests/SumTest.php::SumTest > testWaits': 'skipped',
      'tests/SumTest.php::SumTest > testAssertsNothing': 'passed',
      'tests/SumTest.php::SumTest > testStartsARunner': 'passed',
      'tests/SumTest.php::SumTest > testRows with data set "one"': 'passed',
      'tests/SumTest.php::SumTest > testRows with data set "two"': 'failed',
    });
    expect(messageFor(result, 'tests/SumTest.php::SumTest > testFails')).toMatch(/it's \[1\].*tests\/SumTest\.php:5/s);
  });

  it.each([
    ['has a syntax error', testClass('ATest', 'function ('), 'own mistake'],
    ['extends a class that is missing', '<?php class ATest extends Nope {}', 'failed'],
    ['ends the process', testClass('ATest', 'function testIt() { exit(0); }'), 'failed'],
  ])('fails a file that %s', async (_, code, status) => {
    expect(statuses(await run('phpunit tests', { 'tests/ATest.php': code }))).toEqual({ 'tests/ATest.php': status });
  });

  it('runs only the chosen file, or nothing', async () => {
    const sandbox = await sandboxOf({
      'tests/ATest.php': testClass('ATest', PASSING),
      'tests/BTest.php': testClass('BTest', `function testIt() { touch('ran'); }`),
    });
    const runOnly = async (file: string) =>
      statuses(await runTests(sandbox, 'phpunit tests', { ...LIMIT, only: [file] }));
    expect(await runOnly('tests/ATest.php')).toEqual({ 'tests/ATest.php::ATest > testIt': 'passed' });
    expect(await runOnly('tests/rows.json')).toEqual({});
    expect(await sandbox.workspace.read('ran', 10)).toBeNull();
  });

  it('gives a repository with no tests an empty list, and takes each script with assertions for a test', async () => {
    const files = { 'sum.php': '<?php' };
    expect((await baselineOf(files)).run).toMatchObject({ exitCode: 0, tests: [] });
    const { run } = await baselineOf(files, {
      'tests/a_test.php': '<?php assert(1 === 2);',
      'tests/b_test.php': '<?php assert(1 === 1);',
      'tests/c_test.php': '<?php assert(;',
    });
    expect(statuses(run)).toEqual({
      'tests/a_test.php': 'failed',
      'tests/b_test.php': 'passed',
      'tests/c_test.php': 'own mistake',
    });
  });
});
