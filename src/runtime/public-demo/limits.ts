import type { Limits } from '../../core/task.js';
import type { Environment } from '../settings/environment.js';
import { numberSetting } from '../settings/settings.js';

/** What a visitor is told. */
export interface DemoLimits {
  files: number;
  bytes: number;
  runsPerHour: number;
  runSeconds: number;
  keptMinutes: number;
}

export const MAX_ISSUE_LENGTH = 10_000;
/** These are for all visitors together. A visitor's code decides how large its patches and outputs are. */
export const MAX_KEPT_RUNS = 200;
export const MAX_KEPT_BYTES = 256 * 2 ** 20;
/** These are for each address. */
export const REQUESTS_A_MINUTE = 600;
export const MAX_STREAMS = 8;

export function readDemoLimits(env: Environment): DemoLimits {
  return {
    files: 10,
    bytes: 64 * 1024,
    runsPerHour: numberSetting(env, 'PATCHPILOT_DEMO_RUNS_PER_HOUR', 10, { least: 1, most: 10_000 }),
    runSeconds: numberSetting(env, 'PATCHPILOT_DEMO_TIMEOUT', 300, { least: 1, most: 3600 }),
    keptMinutes: 60,
  };
}

export const readDemoConcurrency = (env: Environment) =>
  numberSetting(env, 'PATCHPILOT_DEMO_CONCURRENCY', 2, { least: 1, most: 100 });

/** None is above the operator's own. The tokens are the visitor's to pay, and the operator's to keep in memory. */
export function visitorLimits(usual: Limits, { runSeconds }: DemoLimits): Limits {
  return {
    ...usual,
    steps: Math.min(usual.steps, 20),
    tokens: Math.min(usual.tokens, 300_000),
    commandTimeoutMs: Math.min(usual.commandTimeoutMs, 60_000),
    mutationBudgetMs: Math.min(usual.mutationBudgetMs, 15_000),
    searchBudgetMs: Math.min(usual.searchBudgetMs ?? 0, 30_000),
    runTimeoutMs: Math.min(usual.runTimeoutMs, 1000 * runSeconds),
  };
}
