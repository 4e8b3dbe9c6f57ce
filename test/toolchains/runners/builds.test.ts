import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { readReports } from '../../../src/toolchains/read-reports.js';
import { compileFailure } from '../../../src/toolchains/runners/compile-errors.js';
import type { Report } from '../../../src/toolchains/runners/runner.js';
import { messageFor, statuses } from '../project.js';

function captured(name: string): Report[] {
  const folder = new URL(`../../../fixtures/reports/${name}/`, import.meta.url);
  return readdirSync(folder).map((file) => ({ name: file, text: readFileSync(new URL(file, folder), 'utf8') }));
}

const read = (reports: Report[], exitCode: number | null = 1, output = '') => ({
  tests: readReports(reports, { workspace: '/workspace', output, exitCode }),
});

const CORE = 'core/src/test/java/shop';
const MODULES = {
  '(build)': 'passed',
  'app/src/test/java/shop/PagesTest.java::countsFullPages': 'passed',
  [`${CORE}/PagesTest.java::each(int)[1]`]: 'passed',
  [`${CORE}/PagesTest.java::each(int)[2]`]: 'passed',
  [`${CORE}/PagesTest.java::other(int)[1]`]: 'passed',
  [`${CORE}/PagesTest.java::other(int)[2]`]: 'passed',
  [`${CORE}/PagesTest.java::fails`]: 'failed',
  [`${CORE}/PagesTest.java::later`]: 'skipped',
  [`${CORE}/PagesTest.java::Empty > none`]: 'passed',
  [`${CORE}/SetupTest.java`]: 'failed',
};

describe('reports of Maven and Gradle', () => {
  it.each([
    ['surefire-3', { 'app/src/test/java/shop/ZExitTest.java': 'failed' }],
    ['gradle-9', { 'app/src/test/java/shop/ZExitTest.java::b': 'skipped' }],
  ])('places the tests of %s in their modules, and does not pass one that calls exit(0)', (name, exiting) => {
    const run = read(captured(name));
    expect(statuses(run)).toEqual({ ...MODULES, ...exiting });
    const message = messageFor(run, `${CORE}/PagesTest.java::fails`);
    expect(message).toMatch(/expected: <3> but was: <2>\s+at (app\/\/)?shop.PagesTest.fails/);
  });

  it("fails the test under which Gradle's JVM died", () => {
    const reports = [...captured('gradle-9'), { name: 'gradle.9.jsonl', text: '{"type":"died","task":":app:test"}' }];
    expect(statuses(read(reports))).toEqual({ ...MODULES, 'app/src/test/java/shop/ZExitTest.java::b': 'failed' });
  });

  const mavenRun = (log: string) => [
    { name: 'maven.1.classes', text: 'classes\n./src/test/java/ATest.java\n./src/test/java/BTest.java\n' },
    { name: 'maven.1.log', text: `log\n${log}` },
  ];

  it('blames a hang under Maven on the class that was running', () => {
    const log = '[INFO] Running ATest\n[INFO] Tests run: 1, Failures: 0\n[INFO] Running BTest\n';
    expect(statuses(read(mavenRun(log), null))).toEqual({ '(build)': 'passed', 'src/test/java/BTest.java': 'failed' });
  });

  it('fails the build for a compile error, and reports nothing where the tool itself cannot work', () => {
    const log = "[ERROR] COMPILATION ERROR : \n[ERROR] /workspace/src/test/java/ATest.java:[3,9] ';' expected\n";
    expect(statuses(read(mavenRun(log)))).toEqual({ '(build)': 'own mistake' });
    expect(read(mavenRun('[ERROR] Could not resolve dependencies')).tests).toBeNull();

    const broken = [{ name: 'gradle.1.jsonl', text: '{"type":"broken"}\n' }];
    const run = read(broken, 1, '> Task :compileJava\n/workspace/A.java:1: error: cannot find symbol');
    expect(messageFor(run, '(build)')).toBe('A.java:1: error: cannot find symbol');
  });
});

describe('reports of CTest', () => {
  it('has the cases of Catch2, doctest and GoogleTest, each in its file', () => {
    const run = read(captured('ctest-3'));
    const common = (file: string) => ({
      [`test/${file}.cpp::adds`]: 'passed',
      [`test/${file}.cpp::fails <a>`]: 'failed',
      [`test/${file}.cpp::throws`]: 'failed',
      [`test/${file}.cpp::crashes`]: 'failed',
      [`test/${file}.cpp::${file} > apart from its cases`]: 'passed',
    });
    expect(statuses(run)).toEqual({
      ...common('c'),
      ...common('d'),
      'test/d.cpp::S > in': 'passed',
      'test/d.cpp::S > later': 'skipped',
      'test/g.cpp::Sum.Adds': 'passed',
      'test/g.cpp::Sum.Fails': 'failed',
      'test/g.cpp::Sum.DISABLED_No': 'skipped',
      'test/g.cpp::g > apart from its cases': 'passed',
      'test/h.cpp::Small/P.Even/1': 'failed',
      'test/h.cpp::Small/P.Even/2': 'passed',
    });
    expect(messageFor(run, 'test/c.cpp::fails <a>')).toBe('x is odd\ntest/c.cpp:4: CHECK(x == 2) failed: 1 == 2');
  });
});

describe('compileFailure', () => {
  it.each([
    ["tests/a.cpp:3:1: error: expected ';' before '}' token", true],
    ["src/a.cpp:3:1: error: expected ';' before '}' token", false],
    ["tests/a.cpp:2:1: error: 'Box' was not declared\ntests/a.cpp:2:5: error: expected primary-expression", false],
    ['./test/ATest.java:9: error: reached end of file while parsing', true],
    ['[ERROR] src/test/java/ATest.java:[3,9] cannot find symbol', false],
    ["a_test.c:(.text+0x5): undefined reference to `sum'", false],
  ])("starts at %j, which is a test's own mistake: %s", (error, isOwnMistake) => {
    expect(compileFailure(`[ 50%] Building\n${error}`)).toEqual({ message: error, isOwnMistake });
  });
});
