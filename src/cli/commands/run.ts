import type { CommandDefinition, Failure, OptionDefinition } from './definition.js';
import { FOLDER_OPTION, JSON_OPTION, MODEL_OPTIONS, SANDBOX_OPTIONS } from './options.js';

const RUN_OPTIONS: readonly OptionDefinition[] = [
  FOLDER_OPTION,
  {
    flags: '--test-command <command>',
    description: 'a check that fails because of the bug, and must pass afterwards',
  },
  { flags: '--audit <dir>', description: 'tests that the model never sees, and that the fix must pass' },
  { flags: '--hint <text>', description: 'a word of advice for the model' },
  { flags: '--no-llm-repair', description: 'use no model: try only quoted diffs and the search among small edits' },
  { flags: '--no-pr', description: 'open no pull request (a run on a folder never does)' },
  { flags: '-y, --yes', description: 'write a verified fix to the folder without asking' },
  { flags: '--patch-file <file>', description: 'also save a verified fix as a patch' },
  ...MODEL_OPTIONS,
  ...SANDBOX_OPTIONS,
  JSON_OPTION,
];

export const emptyRunResult = (failure: Failure) => ({
  outcome: failure.code === 'interrupted' ? 'cancelled' : 'error',
  reason: failure.message,
  remedy: failure.remedy || null,
  questions: [],
  patch: null,
  written: false,
  hypotheses: [],
  usage: { calls: 0, inputTokens: 0, outputTokens: 0 },
  costUsd: 0,
  warnings: [],
  confidence: null,
  bugClass: null,
  receipt: null,
  trace: null,
});

export const RUN_COMMANDS: readonly CommandDefinition[] = [
  {
    name: 'run',
    aliases: ['fix'],
    summary: 'fix an issue, and prove the fix',
    argument: { syntax: '<issue...>', description: 'a Markdown file, - for standard input, or plain words' },
    options: RUN_OPTIONS,
    examples: [
      { command: 'patchpilot run "the last page is missing"', description: 'Fix a bug in this folder' },
      { command: 'patchpilot run issue.md --test-command "npm test"', description: 'Make a failing check pass' },
    ],
    emptyResult: emptyRunResult,
    action: async ({ argument, flags, terminal }) => (await import('../run.js')).runCommand(argument, flags, terminal),
  },
];
