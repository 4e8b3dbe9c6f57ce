import { expect, it } from '@jest/globals';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { describeNeeding } from '../../support/needs.js';
import { HANG_LIMIT, LIMIT, messageFor, run, sandboxOf, statuses, withImageEnv } from '../project.js';

const SUITE = `
import json, pytest, calc

@pytest.mark.parametrize("x", ["a b", "a::c"])
def test_p(x): assert x == "a b"

@pytest.fixture
def leaky():
    yield
    raise OSError("leak")

class TestSum:
    def test_own(self): nope
    def test_fixture(self, nope): pass
    def test_source(self): calc.careless()
    def test_attribute(self): calc.nope()
    def test_json(self): json.loads("{")

def test_teardown(leaky): pass
def test_skip(): pytest.skip()
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.mark.xfail
def test_xpass(): pass
`;

describeNeeding('pytest', 'pytest', () => {
  it('reads every test, past -x and files that do not load', async () => {
    const result = await run('python3 -m pytest -x --color=yes --tb=no', {
      'calc.py': 'def careless(): nope',
      'broken.py': 'def f(:',
      'test_a.py': SUITE,
      'test_import.py': 'from calc import nope',
      'test_name.py': 'nope',
      'test_optional.py': 'import pytest\npytest.importorskip("nope")',
      'test_source.py': 'import broken',
      'test_syntax.py': 'def f(:',
    });
    expect(statuses(result)).toEqual({
      'test_a.py::test_p[a b]': 'passed',
      'test_a.py::test_p[a::c]': 'failed',
      'test_a.py::TestSum > test_own': 'own mistake',
      'test_a.py::TestSum > test_fixture': 'own mistake',
      'test_a.py::TestSum > test_source': 'failed',
      'test_a.py::TestSum > test_attribute': 'failed',
      'test_a.py::TestSum > test_json': 'failed',
      'test_a.py::test_teardown': 'failed',
      'test_a.py::test_skip': 'skipped',
      'test_a.py::test_xfail': 'skipped',
      'test_a.py::test_xpass': 'skipped',
      'test_import.py': 'failed',
      'test_name.py': 'own mistake',
      'test_optional.py': 'skipped',
      'test_source.py': 'failed',
      'test_syntax.py': 'own mistake',
    });
    expect(messageFor(result, 'test_a.py::test_p[a::c]')).toMatch(/^test_a\.py:5: .*assert 'a::c' == 'a b'/s);
    expect(messageFor(result, 'test_a.py::TestSum > test_json')).not.toContain('decoder.py');
    expect(messageFor(result, 'test_import.py')).toContain("cannot import name 'nope' from 'calc' (calc.py)");
  });

  it.each([
    'PYTHONPATH=src python3 -m pytest --junitxml=out.xml && test -s out.xml',
    'cd tests && PYTHONPATH=../src python3 -m pytest test_a.py::test_adds',
  ])('reads `%s`', async (command) => {
    const result = await run(command, { 'src/calc.py': '', 'tests/test_a.py': 'import calc\ndef test_adds(): pass' });
    expect([result.exitCode, statuses(result)]).toEqual([0, { 'tests/test_a.py::test_adds': 'passed' }]);
  });

  it("keeps the image's PYTHONPATH and PYTEST_ADDOPTS", async () => {
    const sandbox = await sandboxOf({
      'lib/calc.py': '',
      'test_a.py': 'import calc\ndef test_x(): 1\ndef test_y(): 1',
    });
    const image = withImageEnv(sandbox, { PYTHONPATH: 'lib', PYTEST_ADDOPTS: '-k test_x' });
    expect(statuses(await runTests(image, 'python3 -m pytest', LIMIT))).toEqual({ 'test_a.py::test_x': 'passed' });
  });

  it('gives an empty list when there are no tests', async () => {
    expect((await run('python3 -m pytest', { 'calc.py': '' })).tests).toEqual([]);
  });

  it.each([
    ['hangs', 'def test_b():\n  while True: pass', HANG_LIMIT],
    ['exits', 'def test_b():\n  import os; os._exit(0)', LIMIT],
  ])('keeps what finished before a test that %s', async (_, code, limit) => {
    const result = await run('python3 -m pytest', { 'test_a.py': `def test_a(): pass\n${code}` }, limit);
    expect(statuses(result)).toEqual({ 'test_a.py::test_a': 'passed', 'test_a.py': 'failed' });
    expect(messageFor(result, 'test_a.py')).toContain('"test_b"');
  });

  it('fails a file that exits as it loads', async () => {
    const result = await run('python3 -m pytest', { 'test_a.py': 'import sys; sys.exit(0)\ndef test_a(): pass' });
    expect(statuses(result)).toEqual({ 'test_a.py': 'failed' });
  });

  it('ignores a pytest that a test starts', async () => {
    const result = await run('python3 -m pytest', {
      'inner.py': 'def test_inner(): pass',
      'test_a.py': [
        'import pytest, subprocess, sys',
        'def test_outer():',
        '    subprocess.check_call([sys.executable, "-m", "pytest", "inner.py"])',
        '    assert pytest.main(["inner.py"]) == 0',
      ].join('\n'),
    });
    expect(statuses(result)).toEqual({ 'test_a.py::test_outer': 'passed' });
  });
});
