import { cargoTest } from './cargo-test/index.js';
import { ctest } from './ctest.js';
import { goTest } from './go-test.js';
import { gradle } from './gradle.js';
import { jest } from './jest.js';
import { ava, mocha, tape, vitest } from './journal.js';
import { maven } from './maven.js';
import { nodeTest } from './node-test.js';
import { phpScript, phpunit } from './phpunit.js';
import { pytest } from './pytest.js';
import type { Runner } from './runner.js';
import { minitest, rspec, unittest } from './streamed.js';
import { testPrograms } from './test-programs.js';

export const RUNNERS: readonly Runner[] = [
  nodeTest,
  jest,
  vitest,
  mocha,
  ava,
  tape,
  pytest,
  unittest,
  rspec,
  minitest,
  phpunit,
  phpScript,
  goTest,
  cargoTest,
  maven,
  gradle,
  ctest,
  testPrograms,
];
