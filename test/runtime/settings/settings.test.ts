import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'dotenv';
import { SETTING_NAMES } from '../../../src/runtime/settings/setting-names.js';
import { readSettings } from '../../../src/runtime/settings/settings.js';

describe('readSettings', () => {
  it('defaults to Docker, three attempts, 4 GB and two CPUs', () => {
    expect(readSettings({ HOME: '/home/ada' }, '/here')).toMatchObject({
      sandbox: 'docker',
      limits: { attempts: 3 },
      containerLimits: { memoryMb: 4096, cpus: 2 },
      home: '/home/ada/.patchpilot',
    });
  });

  it.each([
    ['SANDBOX', 'Local', { sandbox: 'local' }],
    ['LOG_LEVEL', 'DEBUG', { logLevel: 'debug' }],
    ['MAX_ATTEMPTS', '5', { limits: { attempts: 5 } }],
    ['MAX_STEPS', '5', { limits: { steps: 5 } }],
    ['MAX_TOKENS', '5', { limits: { tokens: 5 } }],
    ['MAX_USD', '2.50', { limits: { usd: 2.5 } }],
    ['REPOSITORY_DAILY_TOKENS', '0', { budgets: [{ period: 'day', unit: 'tokens', limit: 0 }] }],
    ['REPOSITORY_DAILY_USD', '.5', { budgets: [{ period: 'day', unit: 'usd', limit: 0.5 }] }],
    ['MONTHLY_TOKENS', '5', { budgets: [{ period: 'month', unit: 'tokens', limit: 5 }] }],
    ['MONTHLY_USD', '5', { budgets: [{ period: 'month', unit: 'usd', limit: 5 }] }],
    ['COMMAND_TIMEOUT', '5', { limits: { commandTimeoutMs: 5000 } }],
    ['RUN_TIMEOUT', '5', { limits: { runTimeoutMs: 5000 } }],
    ['SEARCH_BUDGET', '30', { limits: { searchBudgetMs: 30_000, searchBudgetWithModelMs: 10_000 } }],
    ['SEARCH_BUDGET', '0', { limits: { searchBudgetMs: 0, searchBudgetWithModelMs: 0 } }],
    ['SEARCH_BUDGET_WITH_MODEL', '0', { limits: { searchBudgetMs: 120_000, searchBudgetWithModelMs: 0 } }],
    ['MAX_MEMORY_MB', '64', { containerLimits: { memoryMb: 64 } }],
    ['MAX_CPUS', '0.5', { containerLimits: { cpus: 0.5 } }],
    ['MAX_PROCESSES', '32', { containerLimits: { processes: 32 } }],
    ['HOME', 'data', { home: '/here/data' }],
    ['HOME', '~/data', { home: '/home/ada/data' }],
  ])('reads PATCHPILOT_%s=%s', (name, value, expected) => {
    expect(readSettings({ HOME: '/home/ada', [`PATCHPILOT_${name}`]: value }, '/here')).toMatchObject(expected);
  });

  it.each([
    ['SANDBOX', 'none', 'docker, bubblewrap, local'],
    ['LOG_LEVEL', 'loud', 'trace, debug'],
    ['MAX_ATTEMPTS', '0', 'whole number of at least 1'],
    ['MAX_ATTEMPTS', '-1', 'whole number of at least 1'],
    ['MAX_STEPS', '2.5', 'whole number'],
    ['MAX_TOKENS', '1,000', 'whole number'],
    ['MAX_TOKENS', '9'.repeat(20), 'whole number'],
    ['MAX_USD', '1,50', 'a number of at least 0'],
    ['MONTHLY_TOKENS', '5M', 'whole number'],
    ['COMMAND_TIMEOUT', '10m', 'from 1 to 43200'],
    ['RUN_TIMEOUT', '3600000', 'from 1 to 43200'],
    ['MAX_MEMORY_MB', '4', 'at least 64'],
    ['MAX_CPUS', '1,5', 'a number of at least 0.1'],
    ['MAX_PROCESSES', 'many', 'at least 32'],
  ])('refuses PATCHPILOT_%s=%s, and says what would do', (name, value, remedy) => {
    expect(() => readSettings({ [`PATCHPILOT_${name}`]: value }, '/here')).toThrow(
      expect.objectContaining({
        code: 'config_invalid',
        message: expect.stringMatching(new RegExp(`(?=.*PATCHPILOT_${name})(?=.*"${value}")`)),
        remedy: expect.stringContaining(remedy),
      }),
    );
  });
});

describe('.env.example', () => {
  const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
  const example = parse(read('.env.example').replace(/^# (?=\w+=)/gm, ''));

  it('lists exactly the PATCHPILOT_ settings that the runtime reads', () => {
    const source = readdirSync(new URL('../../../src/runtime', import.meta.url), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => read(`src/runtime/${name}`));
    const namesIn = (texts: string[]) => new Set(texts.join().match(/PATCHPILOT_[A-Z_]*[A-Z]\b/g));

    expect(namesIn(Object.keys(example))).toEqual(namesIn(source));
    expect(new Set(SETTING_NAMES.map((name) => `PATCHPILOT_${name}`))).toEqual(namesIn(source));
  });

  it('shows the true defaults', () => {
    const env = Object.fromEntries(Object.entries(example).filter(([, value]) => value));

    expect(readSettings(env, '/here')).toEqual({ ...readSettings({}, '/here'), env });
  });
});
