import type { CommandDefinition, Failure, OptionDefinition } from './definition.js';
import { FOLDER_OPTION, JSON_OPTION, MODEL_OPTIONS, SANDBOX_OPTIONS } from './options.js';

const REPO_OPTION: OptionDefinition = {
  flags: '--repo <dir|url>',
  description: "a folder, as it is now, or a git URL (default: this folder, or a clone of the issue's repository)",
};

const AUDIT_OPTION: OptionDefinition = {
  flags: '--audit <dir>',
  description: 'tests that the model never sees, and that the fix must pass',
};

const NO_PR_OPTION: OptionDefinition = { flags: '--no-pr', description: 'open no pull request for a GitHub issue' };

const TASK_OPTIONS: readonly OptionDefinition[] = [
  REPO_OPTION,
  {
    flags: '--test-command <command>',
    description: 'a check that fails because of the bug, and must pass afterwards',
  },
  { flags: '--hint <text>', description: 'a word of advice for the model' },
  { flags: '--no-llm-repair', description: 'use no model: try only quoted diffs and the search among small edits' },
];

const WRITING_OPTIONS: readonly OptionDefinition[] = [
  { flags: '-y, --yes', description: 'write the proved fix to the folder without asking' },
  { flags: '--commit', description: 'commit the files that are written, and no others' },
];

const SHARED_OPTIONS: readonly OptionDefinition[] = [
  { flags: '--approve-edits', description: "show each of the agent's edits, and wait for a y" },
  { flags: '--patch-file <file>', description: 'also save the result as a patch for git apply' },
  ...MODEL_OPTIONS,
  ...SANDBOX_OPTIONS,
  JSON_OPTION,
];

export const RUN_OPTIONS: readonly OptionDefinition[] = [
  ...TASK_OPTIONS,
  AUDIT_OPTION,
  NO_PR_OPTION,
  ...WRITING_OPTIONS,
  ...SHARED_OPTIONS,
];

const ISSUE_ARGUMENT = {
  syntax: '[issue...]',
  description: 'a GitHub URL, owner/repo#N, a Markdown file, - for standard input, or plain words',
};

export const emptyRunResult = (failure: Failure) => ({
  outcome: failure.code === 'interrupted' ? 'cancelled' : 'error',
  reason: failure.message,
  remedy: failure.remedy || null,
  questions: [],
  patch: null,
  written: false,
  commit: null,
  pullRequest: null,
  hypotheses: [],
  usage: { calls: 0, inputTokens: 0, outputTokens: 0 },
  costUsd: 0,
  warnings: [],
  confidence: null,
  bugClass: null,
  migration: null,
  receipt: null,
  trace: null,
});

export const RUN_COMMANDS: readonly CommandDefinition[] = [
  {
    name: 'run',
    aliases: ['fix'],
    summary: 'fix an issue, and prove the fix',
    details:
      'It works on a copy, and your files change only when you agree to a proved fix. For a GitHub issue it opens a pull request, if there is a token or a signed-in gh. With no issue, it asks for the bug.',
    argument: ISSUE_ARGUMENT,
    options: RUN_OPTIONS,
    examples: [
      { command: 'patchpilot run "the last page is missing"', description: 'Fix a bug in this folder' },
      { command: 'patchpilot run issue.md --test-command "npm test"', description: 'Make a failing check pass' },
      { command: 'patchpilot run acme/pager#12', description: 'Open a pull request for a GitHub issue' },
      { command: 'patchpilot run issue.md --yes --commit', description: 'Commit the fix without a question' },
    ],
    emptyResult: emptyRunResult,
    action: async ({ argument, flags, terminal }) =>
      (await import('../run.js')).runCommand('fix', argument, flags, terminal),
  },
  {
    name: 'reproduce',
    summary: 'write a test that fails because of an issue, and no fix',
    details: 'The test is shown and saved as a patch. Your files do not change.',
    argument: ISSUE_ARGUMENT,
    options: [
      ...TASK_OPTIONS,
      { ...NO_PR_OPTION, description: 'as for run; a test alone never gets one' },
      { flags: '-y, --yes', description: 'as for run; a test alone is never written' },
      ...SHARED_OPTIONS,
    ],
    examples: [
      { command: 'patchpilot reproduce issue.md', description: 'See a failing test for an issue' },
      { command: 'patchpilot reproduce acme/pager#12 --patch-file test.patch', description: 'Save it as a patch' },
    ],
    emptyResult: emptyRunResult,
    action: async ({ argument, flags, terminal }) =>
      (await import('../run.js')).runCommand('reproduce', argument, flags, terminal),
  },
  {
    name: 'resume',
    summary: 'go on with a run that was interrupted',
    details:
      'The run keeps its findings, its remaining attempts and its flags, apart from --yes and --json. A fix that it had saved is proved again.',
    argument: { syntax: '[run]', description: "a run's name or its trace folder (default: the latest that can go on)" },
    options: [
      { ...FOLDER_OPTION, description: 'the folder that holds its trace' },
      AUDIT_OPTION,
      NO_PR_OPTION,
      ...WRITING_OPTIONS,
      ...SHARED_OPTIONS,
    ],
    examples: [
      { command: 'patchpilot resume', description: 'Go on after Ctrl+C, a crash or an error' },
      { command: 'patchpilot resume 20260105T093012-4f9a1c --yes', description: 'Finish that run, and write its fix' },
    ],
    emptyResult: emptyRunResult,
    action: async ({ argument, flags, terminal }) =>
      (await import('../resume.js')).resumeCommand(argument, flags, terminal),
  },
];
