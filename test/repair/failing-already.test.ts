import { expect, it } from '@jest/globals';
import type { TestRun } from '../../src/core/test-run.js';
import { failuresAbout, failuresNamedIn } from '../../src/repair/failing-already.js';

const FAILING = [
  'tests/test_tax.py::test_rounding[1]',
  'tests/test_tax.py::test_zero_rate',
  'cart.test.js::addItem > works',
  'text.test.js::empty string',
];
const resultOf = (status: 'passed' | 'failed') => (id: string) => {
  const [file = '', name = ''] = id.split('::');
  return { id, file, name, status };
};
const BASELINE: TestRun = {
  exitCode: 1,
  output: '',
  durationMs: 1,
  tests: [...FAILING.map(resultOf('failed')), resultOf('passed')('tests/test_tax.py::test_exempt')],
};

it.each([
  ['`test_rounding` in tests/test_tax.py fails', [0]],
  ['See TEST_TAX.py.', [0, 1]],
  ['An empty string is taxed', []],
  ['The test "empty string" fails', [3]],
  ['test_exempt is slow, and test_rounding_up is missing, but all else works', []],
])('finds the failing tests that %j names', (report, indexes) => {
  expect(failuresNamedIn(report, BASELINE)).toEqual(indexes.map((index) => FAILING[index]));
});

it.each([
  [['add_item', 'tax'], [2]],
  [
    ['total', 'tax'],
    [0, 1],
  ],
  [['ax', 'car'], []],
  [['cart'], []],
])('finds the failing tests that are about the first of %j to have any', (subjects, indexes) => {
  expect(failuresAbout(subjects, 'add_item gets the total tax wrong, as do ax and car', BASELINE)).toEqual(
    indexes.map((index) => FAILING[index]),
  );
});
