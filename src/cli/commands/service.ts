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
    summary: 'run the GitHub App, or register it if APP_ID is not set',
    examples: [{ command: 'patchpilot serve', description: 'Start with the settings in .env' }],
    action: async ({ terminal }) => (await import('../serve.js')).serveCommand(terminal),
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
