import type { ActionDefinition, CommandDefinition, OptionDefinition } from './definition.js';
import { JSON_OPTION, SANDBOX_OPTIONS } from './options.js';

const CASES = { syntax: '<cases>', description: 'a JSON Lines file' };
const CASE_OPTIONS: readonly OptionDefinition[] = [
  { flags: '--repos <dir>', description: 'the folder of repositories (default: repositories/ beside the cases)' },
  { flags: '--only <text>', description: 'only the cases whose id holds this text' },
];
const NO_CASES = { cases: 0, right: 0, plainGateRight: 0 };

const LOCATE: ActionDefinition = {
  name: 'locate',
  summary: 'measure the ranking on issues whose fixes are known',
  argument: CASES,
  options: [...CASE_OPTIONS, { flags: '--no-history', description: 'rank without past commits' }, JSON_OPTION],
  examples: [
    { command: 'patchpilot bench locate cases.jsonl', description: 'Count how often the right file is first' },
  ],
  emptyResult: () => ({ total: 0, errors: 0, top1: 0, top3: 0, top5: 0, top10: 0, cases: [] }),
  action: async ({ argument, flags, terminal }) =>
    (await import('../bench-locate.js')).benchLocateCommand(argument, flags, terminal),
};

const VERIFY: ActionDefinition = {
  name: 'verify',
  summary: 'measure the proof on patches that are known to be honest or bad',
  argument: CASES,
  options: [
    ...CASE_OPTIONS,
    { flags: '--without-source', description: "leave out each patch's source side; then all must be rejected" },
    { flags: '--jobs <count>', description: 'cases at once', default: '1' },
    ...SANDBOX_OPTIONS,
    JSON_OPTION,
  ],
  examples: [{ command: 'patchpilot bench verify cases.jsonl --jobs 4', description: 'Judge four patches at a time' }],
  emptyResult: () => ({ honest: NO_CASES, bad: NO_CASES, cases: [] }),
  action: async ({ argument, flags, terminal }) =>
    (await import('../bench.js')).benchVerifyCommand(argument, flags, terminal),
};

const REPAIR: ActionDefinition = {
  name: 'repair',
  summary: 'measure models on seeded bugs, each judged by a hidden test',
  argument: { syntax: '[suite]', description: 'a folder of cases (default: those that come with PatchPilot)' },
  options: [
    {
      flags: '--models <names>',
      description: 'none, provider/model or a model of the configured provider, with commas between',
    },
    { flags: '--repeat <count>', description: 'runs of each case with each model', default: '1' },
    { flags: '--only <texts>', description: 'only the cases whose id holds one of these, with commas between' },
    { flags: '--out <dir>', description: 'where the reports go (default: a new folder in patchpilot-bench/)' },
    ...SANDBOX_OPTIONS,
    JSON_OPTION,
  ],
  examples: [
    { command: 'patchpilot bench repair --models none', description: 'See what is fixed with no model' },
    { command: 'patchpilot bench repair --repeat 3', description: 'Give the configured model each case three times' },
  ],
  emptyResult: () => ({ isComplete: false, models: [], runs: [], out: null }),
  action: async ({ argument, flags, terminal }) =>
    (await import('../bench-repair.js')).benchRepairCommand(argument, flags, terminal),
};

const SWE_BENCH: ActionDefinition = {
  name: 'swe-bench',
  summary: 'write predictions for the SWE-bench harness; run it again to go on',
  argument: { syntax: '<instances>', description: 'a JSON or JSON Lines export of the dataset' },
  options: [
    { flags: '--model <name>', description: 'none, provider/model or a model of the configured provider' },
    { flags: '--repos <dir>', description: 'a folder of clones, in place of fetching each base commit' },
    { flags: '--remote <url>', description: 'where owner/name is fetched from', default: 'https://github.com' },
    { flags: '--only <texts>', description: 'only the instances whose id holds one of these, with commas between' },
    { flags: '--out <dir>', description: 'where predictions.jsonl goes', default: 'patchpilot-bench/swe-bench' },
    ...SANDBOX_OPTIONS,
    JSON_OPTION,
  ],
  examples: [
    { command: 'patchpilot bench swe-bench lite.jsonl --only django', description: "Try one project's instances" },
  ],
  emptyResult: () => ({ isComplete: false, predictions: null, instances: [] }),
  action: async ({ argument, flags, terminal }) =>
    (await import('../bench-swe.js')).benchSweCommand(argument, flags, terminal),
};

export const BENCH: CommandDefinition = {
  name: 'bench',
  summary: 'measure PatchPilot',
  subcommands: [LOCATE, VERIFY, REPAIR, SWE_BENCH],
  examples: [{ command: 'patchpilot bench repair', description: 'Measure the configured model on the seeded bugs' }],
};
