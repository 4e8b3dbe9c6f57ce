import { expect, it } from '@jest/globals';
import { machineProxy } from '../../support/machine-proxy.js';
import { describeNeeding } from '../../support/needs.js';
import { localProvider } from '../../support/sandboxes.js';
import { verifiesOnline } from '../../support/toolchain-story.js';
import { baselineOf } from '../baseline.js';
import { statuses } from '../project.js';

const PYPROJECT = `
[build-system]
requires = ["setuptools>=64", "setuptools-scm"]
[project]
name = "calc"
dynamic = ["version"]
[dependency-groups]
dev = ["inflection==0.0.0.1", "six"]
[tool.setuptools]
packages = ["calc"]
package-dir = { calc = "code" }
[tool.setuptools_scm]
version_file = "code/_version.py"
`;

describeNeeding(['pytest', 'registries'], 'installing a Python project', () => {
  it(
    'takes an issue to a verified fix, through a program that the install made',
    () => verifiesOnline('python'),
    600_000,
  );

  it('imports the patched source, with no git for a version and a requirement that cannot be had', async () => {
    const files = {
      'pyproject.toml': PYPROJECT,
      'code/__init__.py': 'answer = 1',
      'tests/test_a.py': 'import six, calc._version\ndef test_a(): assert calc.answer == 2',
    };
    const { run } = await baselineOf(
      files,
      { 'code/__init__.py': 'answer = 2' },
      localProvider({ proxy: machineProxy() }),
    );
    expect(statuses(run)).toEqual({ 'tests/test_a.py::test_a': 'passed' });
  });
});

describeNeeding('pytest', 'a Python project with no registry to reach', () => {
  const test = { 'test_a.py': 'def test_a(): pass' };

  it('runs with the pytest that is there', async () => {
    const { run } = await baselineOf({ ...test, 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-q"' });
    expect(statuses(run)).toEqual({ 'test_a.py::test_a': 'passed' });
  });

  it('fails to install, rather than keep a snapshot without its requirements', async () => {
    const files = { ...test, 'requirements-dev.txt': 'inflection==0.0.0.1' };
    await expect(baselineOf(files)).rejects.toThrow('No matching distribution');
  });
});
