import { describe, expect, it } from '@jest/globals';
import type { Sandbox } from '../../src/core/ports/sandbox.js';
import { detectToolchain, projectOf } from '../../src/toolchains/index.js';
import { runTests } from '../../src/toolchains/run-tests.js';
import { describeNeeding } from '../support/needs.js';
import { treeOf } from '../support/trees.js';
import { type Files, LIMIT, manifest, sandboxOf, statuses, withImageEnv } from './project.js';

const UNITTEST = 'import unittest, calc\nclass TestSum(unittest.TestCase):\n    def test_adds(self): pass\n';
const PYTEST = 'import calc\ndef test_adds(): pass\n';

async function commandFor(files: Files, sandbox: Sandbox): Promise<string | null> {
  const tree = await treeOf(files);
  return (await detectToolchain(projectOf(tree))?.findTestCommand(projectOf(tree), sandbox)) ?? null;
}

/** A sandbox whose only programs are these interpreters, each able to import the modules listed. */
async function sandboxWith(interpreters: Record<string, string>): Promise<Sandbox> {
  const programs = Object.entries(interpreters).map(([name, modules]) => [
    `bin/${name}`,
    { mode: '100755', content: `#!/bin/sh\nfor m in ${modules}; do case "$*" in *$m) exit 0;; esac; done; exit 1` },
  ]);
  const sandbox = await sandboxOf(Object.fromEntries(programs));
  return withImageEnv(sandbox, { PATH: `${sandbox.workspace.path}/bin` });
}

describe('detectToolchain', () => {
  it.each([
    ['package.json', 'node'],
    ['pyproject.toml', 'python'],
    ['calc.py test_calc.py', 'python'],
    ['sum.mjs', 'node'],
    ['package.json web/a.js web/b.js app.py tests/test_app.py', 'python'],
    ['requirements.txt docs/conf.py sum.js sum.test.js', 'node'],
    ['setup.py package.json tests/test_a.py tests/fixtures/a.js tests/fixtures/b.js', 'python'],
    ['calc.py node_modules/a/test/a.js', 'python'],
    ['go.mod sum.go release.py', 'go'],
    ['package.json sum.go sum_test.go', 'go'],
    ['setup.py speedups.c tests/test_a.py', 'python'],
    ['Gemfile package.json app/a.js spec/a_spec.rb', 'ruby'],
    ['composer.json package.json web/a.js tests/SumTest.php', 'php'],
    ['mix.exs sum.ex release.py', undefined],
    ['README.md', undefined],
  ])('takes %s for %s', async (paths, name) => {
    const tree = await treeOf(Object.fromEntries(paths.split(' ').map((path) => [path, ''])));
    expect(detectToolchain(projectOf(tree))?.name).toBe(name);
  });
});

describe('findTestCommand', () => {
  it.each([
    [manifest('jest'), 'npm test'],
    [`\ufeff${manifest('jest')}`, 'npm test'],
    [manifest('echo start && mocha'), 'npm test'],
    [manifest('echo "Error: no test specified" && exit 1'), 'node --test'],
    [manifest(''), 'node --test'],
    ['{"scripts": null}', 'node --test'],
    ['{"scripts": ', 'node --test'],
  ])('for the manifest %s is %s', async (text, command) => {
    expect(await commandFor({ 'package.json': text }, await sandboxOf({}))).toBe(command);
  });

  const bare = { python3: 'unittest' };
  it.each<[Files, Record<string, string>, string | null]>([
    [{ 'test_a.py': UNITTEST }, { python3: 'pytest', python: 'pytest' }, 'python3 -m pytest'],
    [{ 'test_a.py': PYTEST }, { ...bare, python: 'pytest' }, 'python -m pytest'],
    [{ 'test_a.py': UNITTEST, 'test_b.py': PYTEST }, bare, 'python3 -m pytest'],
    [{ 'test_a.py': PYTEST }, {}, 'python3 -m pytest'],
    [{ 'calc.py': '' }, bare, 'python3 -m unittest'],
    [{ 'calc.py': '' }, { python: 'unittest' }, 'python -m unittest'],
    [{ 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST }, bare, 'python3 -m unittest'],
    [{ 'tests/a_test.py': UNITTEST }, bare, "python3 -m unittest discover -s tests -p '*test*.py'"],
    [{ 'src/calc.py': '' }, bare, 'PYTHONPATH=src:$PYTHONPATH python3 -m unittest'],
    [{ 'tests.py': UNITTEST }, { python3: 'pytest' }, "python3 -m pytest -o 'python_files=test*.py *_test.py'"],
    [{ 'manage.py': 'import django', 'a/tests.py': UNITTEST }, { python3: 'pytest' }, 'python3 manage.py test'],
    [{ 'api/requirements.txt': '', 'api/test_a.py': UNITTEST }, bare, 'cd ./api/ && python3 -m unittest'],
    [{ 'README.md': '' }, bare, null],
  ])('chooses by the tests and the interpreters (%#)', async (files, interpreters, command) => {
    expect(await commandFor(files, await sandboxWith(interpreters))).toBe(command);
  });
});

describeNeeding('pytest', 'the command for a src layout', () => {
  const files = { 'src/calc.py': '', 'tests/test_a.py': UNITTEST };

  it('finds the source with pytest', async () => {
    const sandbox = await sandboxOf(files);
    const result = await runTests(sandbox, String(await commandFor(files, sandbox)), LIMIT);
    expect(statuses(result)).toEqual({ 'tests/test_a.py::TestSum > test_adds': 'passed' });
  });

  it('finds the source and the tests with unittest', async () => {
    const command = await commandFor(files, await sandboxWith({ python3: 'unittest' }));
    const result = await runTests(await sandboxOf(files), String(command), LIMIT);
    expect(result.output).toContain('Ran 1 test');
    expect(statuses(result)).toEqual({ 'tests/test_a.py::TestSum > test_adds': 'passed' });
  });
});
