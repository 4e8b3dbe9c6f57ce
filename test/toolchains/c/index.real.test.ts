import { expect, it } from '@jest/globals';
import { c } from '../../../src/toolchains/c/index.js';
import { projectOf } from '../../../src/toolchains/project.js';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { describeNeeding } from '../../support/needs.js';
import { verifiesFixture } from '../../support/toolchain-story.js';
import { treeOf } from '../../support/trees.js';
import { type Files, LIMIT, messageFor, sandboxOf, statuses } from '../project.js';

async function test(files: Files, only?: string[]) {
  const sandbox = await sandboxOf(files);
  const command = await c.findTestCommand(projectOf(await treeOf(files)), sandbox);
  return runTests(sandbox, command ?? '', { ...LIMIT, only });
}

const main = (code: string) => `#include <assert.h>\nint sum(int, int);\nint main(void) { ${code} }\n`;
const SUM = { 'src/sum.c': 'int sum(int a, int b) { return a + b; }\n' };

describeNeeding('cmake', 'C and C++', () => {
  it('verifies a fix with CMake, whose tests an option hides', () => verifiesFixture('cmake'), 300_000);

  it('verifies a patch that only mends the build', () => verifiesFixture('broken-build'), 300_000);

  it('builds loose sources, and takes each test program for a test', async () => {
    const result = await test({
      ...SUM,
      'main.c': main('return 9;'),
      'tests/help me.c': 'int three(void) { return 3; }\n',
      'tests/adds up.cpp': 'extern "C" int sum(int, int), three();\nint main() { return sum(1, 2) != three(); }\n',
      'tests/includes.c': `#include "../src/sum.c"\n${main('assert(sum(1, 1) == 3);')}`,
      'tests/asks.c': main('int product(void); return product();'),
      'tests/typo.c': main('return 0'),
    });
    expect(result.exitCode).toBe(1);
    expect(statuses(result)).toEqual({
      '(build)': 'passed',
      'tests/adds up.cpp::adds up': 'passed',
      'tests/asks.c': 'failed',
      'tests/includes.c::includes': 'failed',
      'tests/typo.c': 'own mistake',
    });
    expect(messageFor(result, 'tests/asks.c')).toContain('undefined reference');
    expect(messageFor(result, 'tests/includes.c::includes')).toContain('sum(1, 1) == 3');
  });

  it('runs only the wanted programs, after a Makefile that has no tests', async () => {
    const files = {
      ...SUM,
      Makefile: 'all:\n\ttrue\n',
      'a_test.c': main('return sum(0, 0);'),
      'b_test.c': 'int main(',
    };
    const result = await test(files, ['a_test.c']);
    expect(statuses(result)).toEqual({ '(build)': 'passed', 'a_test.c::a_test': 'passed' });
    expect(result.output).not.toContain('b_test');
  });

  it('makes `test` although a folder has that name', async () => {
    const result = await test({ Makefile: 'test:\n\t@cat test/a.tap\n', 'test/a.tap': '1..1\nok 1 adds\n' });
    expect(statuses(result)).toEqual({ '(tests)::adds': 'passed' });
  });

  it('reads the cases of a framework under CTest, and leaves other entries as they are', async () => {
    const catchLike = (name: string, ending: string) => ({
      mode: '100755' as const,
      content: `#!/bin/sh\n# N5Catch\necho '<Catch><TestCase name="${name}"><OverallResult success="true"/></TestCase>' >"$4"\n${ending}`,
    });
    const result = await test({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.14)
        project(p NONE)
        enable_testing()
        add_test(NAME whole COMMAND \${CMAKE_SOURCE_DIR}/whole)
        add_test(NAME crash COMMAND \${CMAKE_SOURCE_DIR}/crash)
        add_test(NAME arguments COMMAND sh -c [[test "$#$1" = '2a;b']] sh "a;b" "")
        add_test(NAME Sum.Fails COMMAND false)`,
      whole: catchLike('adds', ''),
      crash: catchLike('first', 'kill -9 $$'),
      'test/a.cpp': 'TEST_CASE("adds", "[sum]") {}\nTEST_F(Sum, Fails) {}\n',
      'test/test_crash.cpp': 'TEST_CASE("first") {}\n',
    });
    expect(statuses(result)).toEqual({
      '(build)': 'passed',
      '(tests)::arguments': 'passed',
      '(tests)::whole > apart from its cases': 'passed',
      'test/a.cpp::Sum.Fails': 'failed',
      'test/a.cpp::adds': 'passed',
      'test/test_crash.cpp::crash > apart from its cases': 'failed',
      'test/test_crash.cpp::first': 'passed',
    });
  });
});
