import type { CommandDefinition } from './definition.js';
import { JSON_OPTION, MODEL_OPTIONS, SANDBOX_OPTIONS } from './options.js';
import { emptyRunResult } from './run.js';
import { emptyVerification } from './verify.js';

export const PR: CommandDefinition = {
  name: 'pr',
  summary: 'explain a pull request and prove it, or mend its failing checks',
  details:
    'Without --fix, nothing is written to GitHub. With it, a fix is proved on the head and shown, and one commit is pushed after a `y`; the branch only moves forward. Otherwise the fix is left as a patch.',
  argument: { syntax: '<url>', description: 'a pull request on GitHub, or owner/repo#N' },
  options: [
    { flags: '--fix', description: 'mend its failing checks' },
    { flags: '--test-command <command>', description: 'how to run the tests; with --fix, the check that must pass' },
    { flags: '--hint <text>', description: 'with --fix: a word of advice for the model' },
    { flags: '-y, --yes', description: 'with --fix: push a verified fix without asking' },
    { flags: '--patch-file <file>', description: 'with --fix: also save a verified fix as a patch' },
    ...MODEL_OPTIONS,
    ...SANDBOX_OPTIONS,
    JSON_OPTION,
  ],
  examples: [
    {
      command: 'patchpilot pr https://github.com/OWNER/REPO/pull/12',
      description: 'See what it changes, and its proof',
    },
    { command: 'patchpilot pr OWNER/REPO#12 --fix', description: 'Mend the tests that it breaks' },
    { command: 'patchpilot pr OWNER/REPO#12 --fix --test-command "npm run build"', description: 'Mend another check' },
  ],
  emptyResult: (failure) => ({
    ...emptyVerification(),
    ...emptyRunResult(failure),
    pushed: null,
    pullRequest: null,
    files: [],
    failedChecks: [],
    explanation: null,
  }),
  action: async ({ argument, flags, terminal }) => (await import('../pr.js')).prCommand(argument, flags, terminal),
};
