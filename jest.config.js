/** These files run many whole proofs or real runners, and take most of the time. */
export const SLOW = [
  '.*\\.real\\.test',
  'stories/(?!issue-to-pull-request)',
  'repair/search/screens',
  'engine/(interruptions|migration|models|resuming|proof|search|suspicions|upgrade|verification)',
  'cli/(audit|bench|github-issue|migrate|pr\\.|receipt|resume|run|serve|verify)',
  'app/runs',
  'library/',
  'bench/repair/seeded',
  'verify/(prover|stages)',
  'toolchains/runners/',
  'runtime/(queue/queue|service/upkeep)',
  'adapters/store/(backup|lanes|migrations)',
  'contracts/(model|sandbox)',
  'adapters/sandboxes/bubblewrap',
  'adapters/(github/publisher|models/failures|git/(commit-files|round-trip|swap))',
  'support/github/(git-data|pulls)',
];
const runsAll = process.env.PATCHPILOT_TEST_ALL || process.env.PATCHPILOT_TEST_NO_SKIPS;

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: runsAll ? [] : SLOW.map((pattern) => `<rootDir>/test/${pattern}`),
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    // Every test file loads zod afresh, and more than half of its modules are messages in other languages.
    '^\\.\\./locales/index\\.js$': '<rootDir>/node_modules/zod/v4/locales/en.js',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  transform: { '^.+\\.ts$': '<rootDir>/test/support/transform.mjs' },
  globalSetup: '<rootDir>/test/support/global-setup.mjs',
  setupFiles: ['<rootDir>/test/support/loopback-only.cjs'],
  setupFilesAfterEnv: ['<rootDir>/test/support/quick-npm/index.ts'],
  testSequencer: '<rootDir>/test/support/sequencer.mjs',
  maxWorkers: '100%',
  // The tests start thousands of processes, and each start costs in proportion to the memory of the worker.
  workerIdleMemoryLimit: '200MB',
  // Stories start real processes and containers; the limit only has to catch a hang.
  testTimeout: 180_000,
};
