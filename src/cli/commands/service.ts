import type { ActionDefinition, CommandDefinition } from './definition.js';
import { JSON_OPTION } from './options.js';

/** It has no empty result: zeros would pass for an empty queue. */
const queueAction = (name: 'status' | 'pause' | 'resume', summary: string, purpose: string): ActionDefinition => ({
  name,
  summary,
  options: [JSON_OPTION],
  examples: [{ command: `patchpilot queue ${name}`, description: purpose }],
  action: async ({ flags, terminal }) => (await import('../operate.js')).queueCommand(name, flags, terminal),
});

export const SERVICE_COMMANDS: readonly CommandDefinition[] = [
  {
    name: 'serve',
    summary: 'serve the web workspace, and the GitHub App if APP_ID is set',
    details: "It prints a link that signs you in. The traces of the current folder are listed beside the App's runs.",
    options: [
      {
        flags: '--traces <dir>',
        description: "also list this project's traces, or this folder of them",
        isRepeatable: true,
      },
      { flags: '--public-demo', description: 'let anyone try a sample or a few pasted files, with a key of their own' },
    ],
    examples: [
      { command: 'patchpilot serve', description: 'Start with the settings in .env' },
      { command: 'patchpilot serve --traces ../shop', description: "Also show another project's runs" },
    ],
    action: async ({ flags, terminal }) => (await import('../serve.js')).serveCommand(flags, terminal),
  },
  {
    name: 'worker',
    summary: "work on the App's jobs, in the PostgreSQL database at DATABASE_URL",
    examples: [{ command: 'patchpilot worker', description: 'Add this machine to the service' }],
    action: async ({ terminal }) => (await import('../worker.js')).workerCommand(terminal),
  },
  {
    name: 'queue',
    summary: "look at the App's queue, or pause it",
    examples: [{ command: 'patchpilot queue status --json', description: 'Give the counts to a script' }],
    subcommands: [
      queueAction('status', 'count the jobs and workers', 'See what is waiting'),
      queueAction('pause', 'start no more runs; those under way go on, and new jobs are stored', 'Before an upgrade'),
      queueAction('resume', 'start runs again', 'After an upgrade'),
    ],
  },
  {
    name: 'backup',
    summary: "write the App's database to a file, also while it runs",
    argument: { syntax: '<file>', description: 'an earlier one is replaced' },
    examples: [{ command: 'patchpilot backup patchpilot.backup', description: 'Save the jobs and their events' }],
    action: async ({ argument, terminal }) => (await import('../operate.js')).backupCommand(argument, terminal),
  },
  {
    name: 'restore',
    summary: "fill the App's empty database from a backup",
    argument: { syntax: '<file>', description: 'as `patchpilot backup` wrote it' },
    examples: [{ command: 'patchpilot restore patchpilot.backup', description: 'Move to a new database' }],
    action: async ({ argument, terminal }) => (await import('../operate.js')).restoreCommand(argument, terminal),
  },
];
