import { expect, it } from '@jest/globals';
import { onlyFailures } from '../../src/agent/tools/test-output.js';

const thrice = (line: (n: number) => string) => [1, 2, 3].map(line).join('\n');

it.each([
  ['npx jest', thrice((n) => `  ✓ adds ${n} (3 ms)`), '  ✕ divides\n    at sum (src/sum.js:3:1)'],
  ['npx mocha', thrice((n) => `    at run${n} (node_modules/mocha/lib/runner.js:1:1)`), 'AssertionError: 1 == 2'],
  [
    'node --test',
    thrice((n) => `ok ${n} - adds\n  ---\n  duration_ms: 1\n  ...`),
    'not ok 4 - divides\n  ---\n  error: 1 == 2\n  ...',
  ],
  [
    'pytest -v',
    thrice((n) => `tests/a.py::test_${n} PASSED   [ ${n}0%]`),
    'tests/a.py::test_4 FAILED   [100%]\ntests/b.py ......F....   [100%]',
  ],
  ['python -m unittest -v', thrice((n) => `test_${n} (a.A) ... ok`), 'test_4 (a.A) ... FAIL'],
  [
    'go test -v ./...',
    thrice((n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`),
    '--- FAIL: Test4 (0.00s)\n    a_test.go:9: got 1',
  ],
  ['cargo test', thrice((n) => `test adds_${n} ... ok`), 'test divides ... FAILED'],
  [
    'mvn -o test',
    thrice((n) => `[INFO] Running a.Test${n}`),
    '[ERROR] Tests run: 2, Failures: 1, Errors: 0 in a.Test4',
  ],
])('keeps only the failure of `%s`, and says that the rest is left out', (command, noise, failure) => {
  expect(onlyFailures(command, `${noise}\n${failure}`).replace(/\d+/, 'N')).toBe(
    `[N lines of passing tests and library frames left out]\n${failure.trim()}`,
  );
});

it.each(['cat test/report.tap', 'cd test && sed -n 1,9p a.txt', 'node print.js'])(
  'leaves all that `%s` prints',
  (command) => {
    const output = thrice((n) => `ok ${n} - adds`);
    expect(onlyFailures(command, output)).toBe(output);
  },
);
