import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Allowance } from '../../adapters/store/spending.js';
import { PatchPilotError } from '../../core/errors.js';
import type { ImageSource } from '../../core/ports/sandbox.js';
import type { BuildChoice, Limits } from '../../core/task.js';
import { choiceOf } from './choice.js';
import type { Environment } from './environment.js';
import { type NetworkSettings, readNetworkSettings } from './network-settings.js';

export const SANDBOX_NAMES = ['docker', 'bubblewrap', 'local'] as const;
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;
const DAY_SECONDS = 86_400;
export const DECIMAL = /^\d*\.?\d+$/;

/** The month comes first: if both are used up, the next day will not help. */
const BUDGETS = [
  { setting: 'PATCHPILOT_MONTHLY_TOKENS', period: 'month', unit: 'tokens' },
  { setting: 'PATCHPILOT_MONTHLY_USD', period: 'month', unit: 'usd' },
  { setting: 'PATCHPILOT_REPOSITORY_DAILY_TOKENS', period: 'day', unit: 'tokens' },
  { setting: 'PATCHPILOT_REPOSITORY_DAILY_USD', period: 'day', unit: 'usd' },
] as const;

/** What the operator decides. A repository can only lower these limits. */
export interface Settings {
  env: Environment;
  sandbox: (typeof SANDBOX_NAMES)[number];
  /** What the user has chosen over the repository's own configuration. */
  chosen: { image?: ImageSource; setupCommands?: readonly string[]; build?: BuildChoice };
  /** For a repository that names no image. */
  defaultImage: ImageSource | null;
  /** Whether a repository may have its Dockerfile built. */
  allowsBuilds: boolean;
  relayImage: string;
  cacheBytes: number;
  network: NetworkSettings;
  limits: Limits;
  /** Those that are set, of the budgets that the App's runs share. */
  budgets: readonly Allowance[];
  containerLimits: { memoryMb: number; cpus: number; processes: number };
  logLevel: (typeof LOG_LEVELS)[number] | undefined;
  home: string;
}

export function readSettings(env: Environment, folder: string): Settings {
  const whole = (name: string, fallback: number, most?: number) =>
    numberSetting(env, name, fallback, { least: 1, most });
  const milliseconds = (name: string, seconds: number) => 1000 * whole(name, seconds, DAY_SECONDS / 2);
  const amount = (name: string, unit: Allowance['unit']) =>
    numberSetting(env, name, Number.POSITIVE_INFINITY, { least: 0, allowsFraction: unit === 'usd' });
  const seconds = (name: string, fallback: number) => numberSetting(env, name, fallback, { least: 0, most: 3600 });
  const searchSeconds = seconds('PATCHPILOT_SEARCH_BUDGET', 120);
  return {
    env,
    sandbox: choiceSetting(env, 'PATCHPILOT_SANDBOX', SANDBOX_NAMES) ?? 'docker',
    chosen: env.PATCHPILOT_IMAGE ? { image: { name: env.PATCHPILOT_IMAGE } } : {},
    defaultImage: env.PATCHPILOT_DEFAULT_IMAGE ? { name: env.PATCHPILOT_DEFAULT_IMAGE } : null,
    allowsBuilds: choiceSetting(env, 'PATCHPILOT_ALLOW_BUILDS', ['true', 'false']) === 'true',
    relayImage: env.PATCHPILOT_RELAY_IMAGE ?? 'node:22-bookworm-slim',
    cacheBytes: 2 ** 20 * numberSetting(env, 'PATCHPILOT_CACHE_MB', 20_480, { least: 0 }),
    network: readNetworkSettings(env),
    limits: {
      attempts: whole('PATCHPILOT_MAX_ATTEMPTS', 3),
      steps: whole('PATCHPILOT_MAX_STEPS', 40),
      tokens: whole('PATCHPILOT_MAX_TOKENS', 2_000_000),
      ...(env.PATCHPILOT_MAX_USD && { usd: amount('PATCHPILOT_MAX_USD', 'usd') }),
      commandTimeoutMs: milliseconds('PATCHPILOT_COMMAND_TIMEOUT', 600),
      suiteBudgetMs: milliseconds('PATCHPILOT_SUITE_BUDGET', 600),
      mutationBudgetMs: 1000 * seconds('PATCHPILOT_MUTATION_BUDGET', 60),
      searchBudgetMs: 1000 * searchSeconds,
      searchBudgetWithModelMs: 1000 * seconds('PATCHPILOT_SEARCH_BUDGET_WITH_MODEL', Math.min(10, searchSeconds)),
      runTimeoutMs: milliseconds('PATCHPILOT_RUN_TIMEOUT', 3600),
    },
    budgets: BUDGETS.filter(({ setting }) => env[setting]).map((budget) => ({
      ...budget,
      limit: amount(budget.setting, budget.unit),
    })),
    containerLimits: {
      memoryMb: numberSetting(env, 'PATCHPILOT_MAX_MEMORY_MB', 4096, { least: 64 }),
      cpus: numberSetting(env, 'PATCHPILOT_MAX_CPUS', 2, { least: 0.1, allowsFraction: true }),
      processes: numberSetting(env, 'PATCHPILOT_MAX_PROCESSES', 1024, { least: 32 }),
    },
    logLevel: choiceSetting(env, 'PATCHPILOT_LOG_LEVEL', LOG_LEVELS),
    // No shell has expanded a `~` that comes from `.env`.
    home: resolve(
      folder,
      (env.PATCHPILOT_HOME ?? '~/.patchpilot').replace(/^~(?=$|[\\/])/, () => env.HOME ?? homedir()),
    ),
  };
}

/** For a user on their own machine, who can use the engine as root anyway. */
export function asUser(settings: Settings): Settings {
  return { ...settings, allowsBuilds: settings.env.PATCHPILOT_ALLOW_BUILDS === undefined || settings.allowsBuilds };
}

export function numberSetting(
  env: Environment,
  name: string,
  fallback: number,
  {
    least,
    most = Number.MAX_SAFE_INTEGER,
    allowsFraction = false,
  }: { least: number; most?: number; allowsFraction?: boolean },
): number {
  const text = env[name];
  if (text === undefined) return fallback;
  const value = (allowsFraction ? DECIMAL : /^\d+$/).test(text) ? Number(text) : Number.NaN;
  if (value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new PatchPilotError(
    'config_invalid',
    `${name} is "${text}".`,
    `Set it to a ${allowsFraction ? '' : 'whole '}number ${range}.`,
  );
}

export function choiceSetting<Choice extends string>(
  env: Environment,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = env[name];
  const what = name.replace('PATCHPILOT_', '').replaceAll('_', ' ').toLowerCase();
  const message = choices.includes('true' as Choice)
    ? `${name} is "${text}".`
    : `There is no ${what} named "${text}" (${name}).`;
  return choiceOf(text, choices, 'config_invalid', message);
}
