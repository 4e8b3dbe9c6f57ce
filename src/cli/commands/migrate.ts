import type { CommandDefinition } from './definition.js';
import { emptyRunResult, RUN_OPTIONS } from './run.js';

/** These of `run`'s options mean something else here. */
const REWORDED: Record<string, { flags?: string; description: string }> = {
  '--test-command': { description: "the check that must pass, in place of the repository's own tests" },
  '--audit': {
    flags: '--audit <path>',
    description: 'what the model never sees: a JSON file of cases for the adapter, or a folder of tests',
  },
  '--no-llm-repair': { description: 'use no model: run the cases and gather the evidence' },
};

export const MIGRATE: CommandDefinition = {
  name: 'migrate',
  summary: "move code to a vendor's or a dependency's new version, citing its documentation",
  details:
    "The protected cases are the repository's tests, or an adapter function with a JSON file of inputs and expected outputs. An npm or PyPI dependency that is older than --to is upgraded first. Every quotation is checked against its source.",
  argument: { syntax: '[issue...]', description: 'what broke, as for run; its links are leads' },
  options: [
    {
      flags: '--vendor <name>',
      description: 'stripe, github, slack, shopify, a vendor that is configured, or a package',
    },
    { flags: '--to <version>', description: 'the version to move to' },
    { flags: '--adapter <file:function>', description: 'a Python, JavaScript or TypeScript function of one argument' },
    { flags: '--adapter-command <command>', description: 'in any language: a command that reads JSON and prints JSON' },
    { flags: '--cases <file>', description: "a JSON file of the adapter's inputs and expected outputs" },
    {
      flags: '--url <url>',
      description: "a page of the vendor's about the change; may be repeated",
      isRepeatable: true,
    },
    { flags: '--audit-only', description: 'run the cases and the audit on the code as it is, and change nothing' },
    { flags: '--export <file>', description: 'save a zip of the code, diff, citations, case results and receipt' },
    { flags: '--example <name>', description: 'run a bundled example, which needs no account: stripe-basil' },
    ...RUN_OPTIONS.map((option) => ({ ...option, ...REWORDED[option.flags.split(' ')[0] ?? ''] })),
  ],
  examples: [
    { command: 'patchpilot migrate --example stripe-basil', description: 'See a migration, with no key or network' },
    {
      command: 'patchpilot migrate --vendor express --to 5.0.0',
      description: 'Upgrade a package, and keep the tests passing',
    },
    {
      command:
        'patchpilot migrate --vendor stripe --to 2025-03-31.basil --adapter billing.py:summarize --cases cases.json',
      description: "Keep a function's outputs with a new version of an API",
    },
  ],
  emptyResult: (failure) => ({ ...emptyRunResult(failure), export: null }),
  action: async ({ argument, flags, terminal }) =>
    (await import('../migrate.js')).migrateCommand(argument, flags, terminal),
};
