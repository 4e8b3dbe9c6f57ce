import { expect, it } from '@jest/globals';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { describeNeeding } from '../../support/needs.js';
import { LIMIT, messageFor, run, sandboxOf, statuses } from '../project.js';

const SUITE = `
import json, subprocess, sys, unittest, calc
from shared import Shared

class Sum(unittest.TestCase):
    def test_adds(self): pass
    def test_fails(self): json.loads("{")
    def test_own(self): nope
    def test_source(self): calc.careless()
    @unittest.skip("later")
    def test_skip(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    @unittest.expectedFailure
    def test_unexpected(self): pass
    def test_starts_a_runner(self):
        subprocess.check_call([sys.executable, "-m", "unittest", "shared"])

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")
    def test_never(self): pass
`;
const caseWith = (body: string) => `import os, unittest\nclass A(unittest.TestCase):\n${body}`;
const FILES = {
  'calc.py': 'def careless(): nope',
  'shared.py': 'import unittest\nclass Shared(unittest.TestCase):\n    def test_shared(self): pass',
  'test_a.py': SUITE,
  'test_import.py': 'from calc import nope',
  'test_optional.py': 'import unittest\nraise unittest.SkipTest("later")',
  'test_syntax.py': 'def f(:',
};
const RESULTS = {
  'test_a.py::Shared > test_shared': 'passed',
  'test_a.py::Sum > test_adds': 'passed',
  'test_a.py::Sum > test_fails': 'failed',
  'test_a.py::Sum > test_own': 'own mistake',
  'test_a.py::Sum > test_source': 'failed',
  'test_a.py::Sum > test_skip': 'skipped',
  'test_a.py::Sum > test_expected': 'skipped',
  'test_a.py::Sum > test_unexpected': 'failed',
  'test_a.py::Sum > test_starts_a_runner': 'passed',
  'test_a.py::Unready > test_never': 'failed',
  'test_import.py': 'failed',
  'test_optional.py': 'skipped',
  'test_syntax.py': 'own mistake',
};

describeNeeding('pytest', 'unittest', () => {
  it.each(['python3 -m unittest --failfast', 'python3 -m unittest test_*.py', 'python3 -m pytest'])(
    'gives the same ids and results under `%s`',
    async (command) => {
      const result = await run(command, FILES);
      expect([result.exitCode, statuses(result)]).toEqual([1, RESULTS]);
      expect(messageFor(result, 'test_a.py::Sum > test_fails')).not.toContain('decoder.py');
      expect(messageFor(result, 'test_import.py')).toContain("cannot import name 'nope'");
    },
  );

  it('fails a test for any of its subtests, and names them', async () => {
    const body = `
    def test_rows(self):
        for n in (1, 2, 3):
            with self.subTest(n=n): self.assertNotEqual(n, 2)
unittest.main()`;
    const result = await run('python3 test_a.py', { 'test_a.py': caseWith(body) });
    expect(statuses(result)).toEqual({ 'test_a.py::A > test_rows': 'failed' });
    expect(messageFor(result, 'test_a.py::A > test_rows')).toContain('(n=2)');
  });

  it('keeps what finished before the process was killed', async () => {
    const body = '    def test_a(self): pass\n    def test_b(self): os.kill(os.getpid(), 9)';
    const result = await run('python3 -m unittest', { 'test_a.py': caseWith(body) });
    expect(statuses(result)).toEqual({ 'test_a.py::A > test_a': 'passed', 'test_a.py': 'failed' });
    expect(messageFor(result, 'test_a.py')).toContain('"A > test_b"');
  });

  it('runs only the chosen file', async () => {
    const sandbox = await sandboxOf({
      'test_a.py': caseWith('    def test_a(self): pass'),
      'test_b.py': caseWith('    def test_b(self): open("ran", "w")'),
    });
    const result = await runTests(sandbox, 'python3 -m unittest', { ...LIMIT, only: ['test_a.py'] });
    expect(statuses(result)).toEqual({ 'test_a.py::A > test_a': 'passed' });
    expect(await sandbox.workspace.read('ran', 10)).toBeNull();
  });

  it('gives an empty list when there are no tests, and none for a program that only imports unittest', async () => {
    expect((await run('python3 -m unittest', { 'calc.py': '' })).tests).toEqual([]);
    expect((await run(`python3 -c 'import unittest.mock'`, {})).tests).toBeNull();
  });
});
