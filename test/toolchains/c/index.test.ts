import { describe, expect, it } from '@jest/globals';
import type { Sandbox } from '../../../src/core/ports/sandbox.js';
import type { BuildChoice } from '../../../src/core/task.js';
import { c } from '../../../src/toolchains/c/index.js';
import { projectOf } from '../../../src/toolchains/project.js';
import { treeOf } from '../../support/trees.js';

type Files = Record<string, string>;

const commandFor = async (files: Files, build?: BuildChoice) =>
  c.findTestCommand(projectOf(await treeOf(files), build), {} as Sandbox);

const BOTH = { 'CMakeLists.txt': 'add_test(a a)', Makefile: 'all: a\ncheck: a\n\t./a\n' };

describe('the C and C++ toolchain', () => {
  it.each<[Files, BuildChoice, RegExp]>([
    [BOTH, 'auto', /&& ctest /],
    [BOTH, 'make', /^make -B -k all check$/],
    [BOTH, 'g++', /test-programs.sh" c$/],
    [{ ...BOTH, 'CMakeLists.txt': 'add_library(a a.c)' }, 'auto', /^make /],
    [{ 'CMakeLists.txt': '# add_test(a a)' }, 'auto', /test-programs.sh" c cmake --build/],
    [{ Makefile: 'test := 1\n.PHONY: test\n' }, 'auto', /test-programs.sh" c make -B$/],
    [{ Makefile: 'test: test.c\n\tcc -o $@ test.c\n\ncheck: test\n\t./test\n' }, 'auto', /^make -B -k check$/],
    [{ Makefile: 'test: test.c\n\tcc test.c -o test\n\t./test\n' }, 'auto', /^make -B -k test$/],
    [{ 'configure.ac': '' }, 'auto', /autoreconf.* check$/],
  ])('tests %j, built by %s, with %s', async (files, build, command) => {
    expect(await commandFor(files, build)).toMatch(command);
  });

  it('has no command where nothing is to be built', async () => {
    expect(await commandFor(BOTH, 'none')).toBeNull();
  });

  it('switches tests on, and warnings as errors off', async () => {
    const command = await commandFor({
      'CMakeLists.txt': `project(Sum)\noption(\${PROJECT_NAME}_BUILD_TESTS "" OFF)\nif(BUILD_TESTING)\noption(USE_LATEST "")`,
      'cmake/options.cmake': 'option(SUM_NO_TESTS "")\noption(SUM_FUZZ_TESTS "")\noption(SUM_WERROR "" ON)',
    });
    expect(command?.match(/-D\S+/g)).toEqual([
      '-DSum_BUILD_TESTS=ON',
      '-DBUILD_TESTING=ON',
      '-DSUM_NO_TESTS=OFF',
      '-DSUM_WERROR=OFF',
    ]);
  });

  it('configures during the install only a project that downloads something', async () => {
    const installOf = async (script: string) => c.install(projectOf(await treeOf({ 'CMakeLists.txt': script })));
    expect(await installOf('project(a)')).toMatchObject({ again: [], isPresent: expect.any(String) });
    expect((await installOf('FetchContent_Declare(b)')).again[0]).toContain('DISCONNECTED=OFF');
    expect(await commandFor({ 'CMakeLists.txt': 'FetchContent_Declare(b)' })).toContain('DISCONNECTED=ON');
  });
});
