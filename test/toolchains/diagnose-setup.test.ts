import { describe, expect, it } from '@jest/globals';
import type { TestResult } from '../../src/core/test-run.js';
import { diagnoseSetup } from '../../src/toolchains/index.js';
import { manifest, run } from './project.js';

const diagnose = (exitCode: number | null, output: string, tests: TestResult[] | null = null) =>
  diagnoseSetup({ exitCode, output, durationMs: 1, tests });

function failed(file: string, message: string): TestResult {
  return { id: `${file}`, file, name: '', status: 'failed', failure: { message, isOwnMistake: false } };
}

describe('diagnoseSetup', () => {
  it.each([
    [127, 'sh: 1: jest: not found', '`jest`'],
    [127, '/bin/bash: line 1: mocha: command not found', '`mocha`'],
    [127, "/usr/bin/env: 'node': No such file or directory", '`node`'],
    [127, '', 'exit status 127'],
    [126, 'sh: 1: ./run.sh: Permission denied', '`./run.sh`, which cannot be executed'],
    [2, 'make: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127', '`pytest`'],
    [1, '/usr/local/bin/python3: No module named pytest', '`pytest`'],
    [1, "Error: Cannot find module '/workspace/node_modules/jest/bin/jest.js'", '`jest`'],
    [1, 'npm error Missing script: "test"', '`test`'],
    [1, 'npm error request to https://registry.example/jest failed, reason: getaddrinfo EAI_AGAIN', 'example/jest'],
    [6, 'curl: (6) Could not resolve host: tools.example', 'tools.example'],
    [null, 'WARNING: Retrying (Retry(total=4)): Temporary failure in name resolution: /simple/tox/', '/simple/tox/'],
  ])('is certain after exit status %s and "%s"', (exitCode, output, named) => {
    expect(diagnose(exitCode, output)).toEqual({
      message: expect.stringContaining(named),
      remedy: expect.stringMatching(/no network.*\.github\/patchpilot\.yml.*`setup`.*`image`.*--image.*`test`/),
      isCertain: true,
    });
  });

  it('suspects missing dependencies when every file fails on one', () => {
    const tests = [
      failed('a.js', "Cannot find package '@scope/kit/sub' imported from a.js"),
      failed('b.py', "E   ModuleNotFoundError: No module named 'numpy'"),
    ];
    expect(diagnose(1, '', tests)).toMatchObject({
      message: expect.stringContaining('`@scope/kit`, `numpy`'),
      isCertain: false,
    });
  });

  const passed: TestResult = { id: 'c::c', file: 'c', name: 'c', status: 'passed' };
  it.each<[string, number | null, string, TestResult[] | null]>([
    ['a run that succeeds', 0, 'sh: 1: jest: not found', null],
    ['a run in which a test passes', 127, 'sh: 1: eslint: not found', [passed]],
    ['a failing test', 1, 'AssertionError: user: not found', null],
    ['a compile error', 2, "sum.cpp:3:1: error: expected ';'\nmake: *** [Makefile:2: test] Error 1", null],
    ['a timeout', null, '', null],
    ['a test that wants the network', 1, 'download: ENOTFOUND', [failed('a.js', 'ENOTFOUND')]],
    ['a missing source file', 1, '', [failed('a.js', "Cannot find module '../sum'")]],
    ['a missing module of a package', 1, '', [failed('a.py', "No module named 'calc.mean'")]],
    ['a dependency that one file lacks', 1, '', [failed('a.js', "Cannot find module 'x'"), failed('b.js', '1 !== 2')]],
  ])('finds nothing wrong with the set-up in %s', (_, exitCode, output, tests) => {
    expect(diagnose(exitCode, output, tests)).toBeNull();
  });

  it('names the runner that a real script lacks', async () => {
    const result = await run('npm test', { 'package.json': manifest('no-such-runner --ci') });
    expect(diagnoseSetup(result)).toMatchObject({ message: expect.stringContaining('`no-such-runner`') });
  });
});
