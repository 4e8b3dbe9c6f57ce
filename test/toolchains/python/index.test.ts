import { describe, expect, it } from '@jest/globals';
import { python } from '../../../src/toolchains/python/index.js';
import { readDistributions } from '../../../src/toolchains/python/manifests.js';
import { projectWith } from '../node/project.js';

type Files = Record<string, string>;

const PYTEST = 'def test_a(): pass\n';
const commandsFor = async (files: Files) => (await python.install(projectWith(files))).commands.join('\n');

describe('the image', () => {
  it.each<[Files, string]>([
    [{}, '3.12'],
    [{ '.python-version': '# ours\n3.10.4\n3.9', 'runtime.txt': 'python-3.8.1' }, '3.10'],
    [{ '.python-version': '3.9; reboot' }, '3.9'],
    [{ '.python-version': 'pypy3.9-7.3' }, '3.12'],
    [{ '.tool-versions': 'nodejs 20.1.0\npython 3.13.1' }, '3.13'],
    [{ 'runtime.txt': 'python-3.8.1' }, '3.8'],
    [{ 'pyproject.toml': 'requires-python = ">=3.8"\n[tool.mypy]\npython_version = "3.8"' }, '3.12'],
    [{ 'pyproject.toml': 'requires-python = ">= 3.13"' }, '3.13'],
    [{ 'pyproject.toml': 'requires-python = ">=3.7, !=3.11.*, <3.12"' }, '3.10'],
    [{ 'pyproject.toml': 'requires-python = "~=3.10.2"' }, '3.10'],
    [{ 'pyproject.toml': '[tool.poetry.dependencies]\npython = "~3.9 || ^3.14"' }, '3.14'],
    [{ 'setup.py': `setup(classifiers=['Programming Language :: Python :: 3.10'])` }, '3.10'],
    [{ Pipfile: '[requires]\npython_version = "3.11"' }, '3.11'],
  ])('for %j is python:%s', async (files, version) => {
    expect(await python.image(projectWith(files))).toBe(`python:${version}`);
  });
});

describe('the manifests', () => {
  it.each<[string, Files, string[], string[]]>([
    [
      'requirements files, with what they include',
      {
        'requirements.txt': 'a==1 \\\n  --hash=sha256:0 # why\n--no-binary a',
        'requirements/test.txt': '-r shared.txt\n-r test.txt\n-r ../../outside.txt\nb',
        'requirements/test.in': 'unpinned',
        'requirements/shared.txt': 'c',
        'requirements/docs.txt': 'no',
        'tests/requirements.txt': 'd',
      },
      ['a==1'],
      ['c', 'b', 'd'],
    ],
    [
      'extras and groups, with those that they name',
      {
        'pyproject.toml': `
          [project]
          name = "My_App"
          dependencies = ["a"]
          optional-dependencies = { test = ["b", "my-app[cli]"], cli = ["c", "my.app[test]"], docs = ["no"] }
          [dependency-groups]
          dev = [{ include-group = "Fakes" }]
          fakes = ["d", { include-group = "dev" }]
          tests-random = ["no"]`,
      },
      ['a'],
      ['d', 'b', 'c'],
    ],
    [
      "Poetry's tables, at the locked versions",
      {
        'pyproject.toml': `
          [tool.poetry.dependencies]
          python = "^3.9"
          a = { version = "^1.2", extras = ["x"] }
          b = "^0.3.1"
          no = { version = "*", optional = true }
          [tool.poetry.group.test.dependencies]
          c = "*"`,
        'poetry.lock': '[[package]]\nname = "C"\nversion = "2.0"',
      },
      ['a[x]>=1.2,==1.*', 'b>=0.3.1,==0.3.*'],
      ['c==2.0'],
    ],
    [
      'setup.cfg and tox.ini',
      {
        'setup.cfg': '[options]\ninstall_requires =\n  a\n\n  # no\n  b\n[options.extras_require]\nfast = c',
        'tox.ini':
          '[testenv]\nextras = fast\ndeps =\n  d\n  e4: e>=4\n  py27: no\n  {[base]deps}\n[testenv:docs]\ndeps = no',
      },
      ['a', 'b'],
      ['d', 'e', 'c'],
    ],
    [
      'the lists in setup.py',
      {
        'setup.py': `setup(install_requires=['a[x]', # 'no'\n "b"], extras_require={'testing': ['c'], 'gui': ['no']})`,
      },
      ['a[x]', 'b'],
      ['c'],
    ],
    [
      'Pipfile.lock',
      { 'Pipfile.lock': '{"default":{"a":{"version":"==1"}},"develop":{"b":{"version":"==2"}}}' },
      ['a==1'],
      ['b==2'],
    ],
    ['nothing from broken files', { 'pyproject.toml': '[project', 'setup.cfg': '=\n[', 'Pipfile.lock': '[' }, [], []],
    ['nothing from odd shapes', { 'pyproject.toml': 'project = 1\ndependency-groups = { dev = 2 }' }, [], []],
  ])('give %s', async (_, files, runtime, tests) => {
    expect(await readDistributions(projectWith(files))).toMatchObject([{ runtime, tests }]);
  });

  it('give the members of a workspace, and what each uses', async () => {
    const project = projectWith({
      'pyproject.toml': '[project]\nname = "all"\n[tool.uv.workspace]\nmembers = ["libs/*"]',
      'libs/a/pyproject.toml': '[project]\nname = "a"',
      'libs/b/pyproject.toml': '[project]\nname = "b"\ndependencies = ["a>=1"]',
      'examples/c/pyproject.toml': '',
    });
    expect(await python.packages?.(project)).toEqual([
      { folder: '', dependsOn: ['libs/a', 'libs/b'] },
      { folder: 'libs/a', dependsOn: [] },
      { folder: 'libs/b', dependsOn: ['libs/a'] },
    ]);
  });
});

describe('the install', () => {
  it('is empty for a package that needs only Python', async () => {
    const files = { 'pyproject.toml': '[project]\nname = "a"\n[build-system]', 'test_a.py': 'import unittest' };
    expect(await commandsFor(files)).toBe('');
  });

  it('supplies pytest, and the plugins and libraries that the suite uses', async () => {
    const files = {
      'setup.cfg': '[tool:pytest]\naddopts =\n  -n auto\n  --cov=a',
      'test_a.py': `import mock, other\n${PYTEST}`,
    };
    expect(await commandsFor(files)).toContain(' pytest pytest-cov pytest-xdist mock ||');
  });

  it('leaves out the tools of other chores, unless a test imports them', async () => {
    const files = { 'requirements-dev.txt': 'tox\nSphinx\npytest-flake8\nmypy\nruff', 'test_a.py': 'import sphinx' };
    expect(await commandsFor(files)).toContain('--no-cache-dir Sphinx ruff ||');
  });

  it.each([
    ['uv.lock', /uv sync .* --frozen '?--group=test'? '?--extra=testing'?\) \|\| .*pip install/],
    ['poetry.lock', /poetry install .* '?--with=test'? '?--extras=testing'?\) \|\| .*pip install/],
  ])('keeps to %s, and falls back on pip', async (lock, command) => {
    const pyproject = '[project]\nname = "a"\noptional-dependencies.testing = ["b"]\n[dependency-groups]\ntest = ["c"]';
    expect(await commandsFor({ 'pyproject.toml': pyproject, [lock]: '' })).toMatch(command);
  });

  it("never takes another environment's native extension, and builds it again for a change of its source", async () => {
    const plan = await python.install(projectWith({ 'setup.py': 'setup(ext_modules=[speedups])', 'speedups.c': '' }));
    expect(plan.isPresent).toBeUndefined();
    expect(plan.again[0]).toContain('-e ./');
    expect(['speedups.c', 'a.py'].map((path) => python.installInputs.test(path))).toEqual([true, false]);
  });
});
