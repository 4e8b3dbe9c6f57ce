import { describe, expect, it } from '@jest/globals';
import { describeNeeding } from '../../support/needs.js';
import { searchIn } from './support.js';

describe('JavaScript', () => {
  it('finds a fix that the other test files agree with', async () => {
    const testOf = (age: number, expected: boolean) =>
      `require('node:test')('${age}', () => require('node:assert').equal(require('../age.js')(${age}), ${expected}));\n`;
    const { finds } = await searchIn(
      {
        'age.js': '// Größe\nmodule.exports = (age) => age > 18;\n',
        'test/edge.test.js': testOf(18, true),
        'test/old.test.js': testOf(19, true),
        'test/young.test.js': testOf(17, false),
      },
      'node --test test/*.js',
    );

    expect(finds[0]).toBe('module.exports = (age) => age >= 18;');
    expect(finds).not.toContain('module.exports = (age) => age <= 18;');
  });

  it('builds again for each edit where the tests load a built copy', async () => {
    const { finds } = await searchIn(
      {
        'on.js': 'module.exports = false;\n',
        'test/on.js': "process.exit(require('../built/on.js') === true ? 0 : 1);\n",
      },
      'mkdir -p built && cp on.js built && node test/on.js',
    );

    expect(finds).toEqual(['module.exports = true;']);
  });
});

describeNeeding('pytest', 'Python', () => {
  const digits =
    'def digits(n):\n    count = 1\n    while n > 10:\n        n //= 10\n        count += 1\n    return count\n';

  it('gets past edits that hang, in one run of pytest, with tests that depend on their order', async () => {
    const tests = `from digits import digits
seen = []
def test_small():
    assert not seen and digits(9) == 1
def test_ten():
    seen.append(10)
    assert digits(10) == 2
def test_large():
    assert digits(999) == 3
`;
    const { finds, probeRuns } = await searchIn({ 'digits.py': digits, 'test_digits.py': tests }, 'python3 -m pytest');

    expect(finds[0]).toBe('while n >= 10:');
    expect(probeRuns).toBe(2);
  });

  it('edits a method under unittest, and leaves alone what the failing test never runs', async () => {
    const source = `class Box:\n    def area(self, w, h):\n        return w + h\n\n\n${digits}`;
    const tests = `import unittest
from box import Box
class Boxes(unittest.TestCase):
    def test_area(self):
        self.assertEqual(Box().area(3, 5), 15)
`;
    const { finds, tried } = await searchIn({ 'box.py': source, 'test_box.py': tests }, 'python3 -m unittest');

    expect(finds).toEqual(['return w * h']);
    expect(tried).toBeLessThan(100);
  });

  it('mends a constant of the module without meeting a stale .pyc', async () => {
    const tests = 'from week import DAYS\ndef test_days():\n    assert DAYS == 7\n';
    const { finds } = await searchIn({ 'week.py': 'DAYS = 8\n', 'test_week.py': tests }, 'python3 -m pytest');

    expect(finds).toEqual(['DAYS = 7']);
  });
});

describeNeeding('cmake', 'C and C++', () => {
  it.each(['c', 'cpp'])('screens a header in a few builds, past edits that do not compile (%s)', async (suffix) => {
    const { finds, tried, probeRuns } = await searchIn({
      'src/sum.h': `static int sum(const int *items, int size) {
  int total = 0;
  for (int i = 1; i < size; i++) total += items[i];
  return total;
}
`,
      [`tests/sum_test.${suffix}`]: `#include <assert.h>
#include "sum.h"
int main(void) {
  int items[] = {3, 5, 11};
  assert(sum(items, 3) == 19 && sum(items + 1, 1) == 5 && sum(items, 0) == 0);
  return 0;
}
`,
    });

    expect(finds[0]).toBe('for (int i = 0; i < size; i++) total += items[i];');
    expect(tried).toBeGreaterThan(10 * probeRuns);
  });
});
