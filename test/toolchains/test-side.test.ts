import { describe, expect, it } from '@jest/globals';
import { isTestSide } from '../../src/toolchains/index.js';

const words = (text: string) => text.trim().split(/\s+/);

describe('isTestSide', () => {
  it.each(
    words(`
      test/sum.js Tests/data/in.csv src/__tests__/sum.js src/__mocks__/fs.js src/sum.test.ts src/Sum.SPEC.tsx test.js
      test-sum.mjs calc_test.py test_calc.py app/tests.py pkg/sum_test.go pkg/testdata/in.txt spec/support/db.rb
      lib/sum_spec.rb src/test/java/Sum.java SumTest.java Sum.Tests/Sum.cs testing/helpers.py fixtures/in.json
      src/sum.js.snap src/test-utils.tsx src/setupTests.js pkg/conftest.py pytest.ini tox.ini sitecustomize.py
      jest.config.mjs jest.setup.ts jest.e2e.config.js .mocharc.yml vitest.config.ts scripts/run-tests.sh phpunit.xml`),
  )('counts %s', (path) => {
    expect(isTestSide(path)).toBe(true);
  });

  it.each(
    words(`
      src/contest.js latest.py attestation/sign.py src/testing.py numpy/testing/asserts.py src/spec.js api_spec.py
      src/spec/parser.js openapi.spec.json src/Contest.java Testimonial.java testimonials.js protests/list.js
      shop/fixtures/countries.json docs/test-plan.md .github/workflows/test.yml src/jester.config.js package.json
      pyproject.toml setup.py src/pytest_plugin.py`),
  )('leaves %s to the source', (path) => {
    expect(isTestSide(path)).toBe(false);
  });
});
