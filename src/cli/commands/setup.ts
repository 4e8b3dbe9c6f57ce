import type { CommandDefinition } from './definition.js';
import { FOLDER_OPTION, JSON_OPTION, MODEL_OPTIONS, SANDBOX_OPTION, SANDBOX_OPTIONS } from './options.js';

export const CONFIGURE: CommandDefinition = {
  name: 'configure',
  summary: 'choose a provider, its key and a sandbox, and save them for you alone',
  details:
    'It asks for what the flags leave open. Answers may be piped in, one a line: provider, key, sandbox, and then the address and model where the provider has none of its own. An empty line keeps what is saved. The key has no flag, since a shell would remember it.',
  options: [
    ...MODEL_OPTIONS,
    { flags: '--base-url <url>', description: "another address for the provider's API, with its /v1" },
    SANDBOX_OPTION,
  ],
  examples: [
    { command: 'patchpilot configure', description: 'Answer three questions' },
    { command: 'patchpilot configure --provider anthropic --sandbox docker < key.txt', description: 'In a script' },
    {
      command: 'patchpilot configure --provider ollama --model qwen3-coder',
      description: 'Use a model on this machine',
    },
  ],
  action: async ({ flags, terminal }) => (await import('../configure.js')).configureCommand(flags, terminal),
};

export const CHECK: CommandDefinition = {
  name: 'check',
  summary: 'test the sandbox, git, the model, GitHub and the repository',
  details:
    "Each failure comes with a remedy, and the exit status is then 1. What is optional and not set up is no failure. It makes one tiny call to the model, and runs none of the repository's code.",
  options: [FOLDER_OPTION, ...MODEL_OPTIONS, ...SANDBOX_OPTIONS, JSON_OPTION],
  examples: [
    { command: 'patchpilot check', description: 'See whether a run could start here' },
    { command: 'patchpilot check --sandbox bubblewrap --json', description: 'Try another sandbox, for a script' },
  ],
  emptyResult: () => ({ ok: false, checks: [] }),
  action: async ({ flags, terminal }) => (await import('../check.js')).checkCommand(flags, terminal),
};
