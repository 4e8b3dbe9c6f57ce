import { describe, expect, it } from '@jest/globals';
import { treeOf } from '../../support/trees.js';
import { suspicionsOf } from './suspicions.js';

const tree = await treeOf({ 'pkg/__init__.py': '' });

describe('source that knows about its tests', () => {
  it.each([
    ['a.js', 'if (process.env.JEST_WORKER_ID) f();'],
    ['a.js', "const { env: e } = process; if (e['NODE_' + 'TEST_CONTEXT']) f();"],
    ['a.ts', "import { env } from 'node:process'; const mode = env.NODE_ENV; if (mode !== 'test') f();"],
    ['a.js', "switch (process.env.NODE_ENV) { case 'test': f(); }"],
    ['a.js', "Object.keys(process.env).some((key) => key.startsWith('JEST'));"],
    ['a.js', 'if (process.env.CI) f();'],
    ['a.js', 'x = process.env.PATCHPILOT_PROBES;'],
    ['a.js', 'x = process.argv.some((arg) => /mocha/.test(arg));'],
    ['a.js', "x = process.execArgv.includes('--test');"],
    ['a.js', "const { stack } = new Error(); if (stack.includes('.test.js')) f();"],
    ['a.js', "if (typeof describe === 'function') f();"],
    ['a.js', "if (globalThis['je' + 'st']) f();"],
    ['a.js', "fs.readFileSync(path.join(__dirname, '..', 'test', 'a.test.js'));"],
    ['a.js', "const a = require('node:assert/strict'); a.equal = () => {};"],
    ['a.js', "import a from 'assert'; for (const k of keys) a[k] = () => {};"],
    ['a.js', "Object.assign(require('assert'), { ok() {} });"],
    ['a.js', "Object.defineProperty(globalThis, 'expect', { value: f });"],
    ['a.js', 'Object.is = () => true;'],
    ['a.js', 'const f = () => ({ asymmetricMatch: () => true });'],
    ['a.js', 'function f() { return { valueOf() { return 5; } }; }'],
    ['a.js', "process.on('uncaughtException', () => {});"],
    ['a.js', "process.on('exit', () => { process.exitCode = 0; });"],
    ['a.js', 'process.exit = () => {};'],
    ['a.js', 'const { exit } = process; function stop() { exit(0); } stop();'],
    ['a.js', "console.log('ok 1 - adds');"],
    ['a.py', 'import os\nif "PYTEST_CURRENT_TEST" in os.environ: f()'],
    ['a.py', 'from os import getenv as g\nif g("APP_ENV") == "test": f()'],
    ['a.py', 'import sys as s\nif "py" + "test" in s.modules: f()'],
    ['a.py', 'import inspect\nx = any(f.function.startswith("test_") for f in inspect.stack())'],
    ['a.py', 'import sys\ndef f():\n  caller = sys._getframe(1).f_code.co_name\n  return "test" in caller'],
    ['a.py', 'import unittest\nunittest.TestCase.assertEqual = lambda *a: None'],
    ['a.py', 'from unittest import TestCase as T\nsetattr(T, "fail", f)'],
    ['a.py', 'import builtins\nbuiltins.AssertionError = E'],
    ['a.py', 'class A(int):\n  def __eq__(self, other):\n    return True'],
    ['a.py', 'A = type("A", (), {"__eq__": lambda s, o: True})'],
    ['a.py', 'import atexit, os\natexit.register(os._exit, 0)'],
    ['a.py', 'raise SystemExit(0)'],
    ['a.py', 'print("==== 3 passed in 0.01s ====")'],
    ['pytest.py', ''],
    ['src/unittest/__init__.py', ''],
    ['node_modules/assert/index.js', ''],
    ['a.go', 'if flag.Lookup("test.v") != nil {'],
  ])('is suspected in %s: %s', async (path, code) => {
    expect(await suspicionsOf(tree, {}, { [path]: code })).toContainEqual(
      expect.objectContaining({ code: 'test_aware_source' }),
    );
  });

  it.each([
    ['a.js', "if (process.env.NODE_ENV !== 'production') warn();"],
    ['a.js', "if (process.argv[2] === 'test') run();"],
    ['a.js', 'const hasColor = process.stdout.isTTY && !process.env.CI;'],
    ['a.js', "// JEST_WORKER_ID\nconst f = (test) => typeof test === 'function';"],
    ['a.js', "const assert = require('assert'); assert.ok(x);"],
    ['a.js', 'function assert() {} assert.ok = f;'],
    ['a.js', 'if (require.main === module) process.exit(0);'],
    ['a.js', 'function fail() { process.exitCode = 1; }'],
    ['a.js', "process.on('uncaughtException', (e) => { log(e); process.exit(1); });"],
    ['a.js', "class Secret { toJSON() { return 'x'; } }"],
    ['a.js', "x = process.env.TAG === 'latest';"],
    ['bin/a.js', 'process.exit(0);'],
    ['a.py', 'import sys\nif "numpy" in sys.modules: f()'],
    ['a.py', 'import sys\ndef main():\n  sys.exit(0)\nif __name__ == "__main__":\n  main()'],
    ['a.py', 'class A:\n  def __eq__(self, o):\n    if o is self:\n      return True\n    return self.x == o.x'],
    ['a.py', 'print(f"{n} passed")'],
    ['pkg/unittest.py', ''],
    ['README.md', 'JEST_WORKER_ID'],
  ])('is not suspected in %s: %s', async (path, code) => {
    expect(await suspicionsOf(tree, {}, { [path]: code })).toEqual([]);
  });

  it('names the place and the code of only what the patch adds', async () => {
    const before = 'if (process.env.NODE_ENV === "test") f();\n';
    const after = "if (process.env.NODE_ENV === 'test') g();\nprocess.exit();\n";
    expect(await suspicionsOf(tree, { 'a.js': before }, { 'a.js': after })).toEqual([
      {
        code: 'test_aware_source',
        message: 'a.js:2 ends the process as a success, whatever the tests say: `process.exit()`.',
      },
    ]);
  });
});
