import type { CommandDefinition } from './definition.js';
import { JSON_OPTION, SANDBOX_OPTIONS } from './options.js';

export const emptyVerification = () => ({
  verdict: 'inconclusive',
  reasons: [],
  warnings: [],
  failToPass: [],
  passToFail: [],
  confidence: null,
  bugClass: null,
  differences: null,
  receipt: null,
  trace: null,
});

export const VERIFY: CommandDefinition = {
  name: 'verify',
  summary: "prove anyone's patch: a test must fail before it and pass after it",
  details: 'No model is asked, no key is needed, and your files stay as they are.',
  argument: { syntax: '[url]', description: 'a pull request on GitHub' },
  options: [
    { flags: '--repo <dir>', description: 'the folder', default: '.' },
    { flags: '--patch <file>', description: 'a unified diff, or - for standard input' },
    {
      flags: '--base <revision>',
      description: 'the code before the change (default with --patch: the folder as it is)',
    },
    { flags: '--head <revision>', description: 'the code after the change, in place of --patch' },
    { flags: '--receipt <file>', description: 'replay an earlier proof, and report any difference' },
    { flags: '--audit <dir>', description: 'further tests that the patch must pass' },
    { flags: '--test-command <command>', description: 'how to run the tests' },
    ...SANDBOX_OPTIONS,
    JSON_OPTION,
  ],
  examples: [
    { command: 'patchpilot verify --base main --head HEAD', description: 'Prove your branch' },
    { command: 'patchpilot verify --patch fix.patch', description: 'Prove a patch on this folder' },
    { command: 'patchpilot verify https://github.com/OWNER/REPO/pull/12', description: 'Prove a pull request' },
    { command: 'patchpilot verify --receipt receipt.json', description: "Replay someone else's proof" },
  ],
  emptyResult: emptyVerification,
  action: async ({ argument, flags, terminal }) =>
    (await import('../verify.js')).verifyCommand(argument, flags, terminal),
};
