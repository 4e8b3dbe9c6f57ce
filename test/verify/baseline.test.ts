import { describe, expect, it } from '@jest/globals';
import type { SandboxProvider, Snapshot } from '../../src/core/ports/sandbox.js';
import { NO_SETTINGS } from '../../src/setup/settings.js';
import { Lab } from '../../src/verify/lab.js';
import { localProvider } from '../support/sandboxes.js';
import { treeOf } from '../support/trees.js';

const USUAL = { text: 'a', testCommand: 'cat a.txt', env: {}, isGivenCheck: false, hasImage: true };
type Run = Partial<typeof USUAL>;

/** Prepares runs one after another, with snapshots that share their notes. Says whether each ran the tests. */
async function ranTests(runs: Run[], kept = new Map<string, string>()): Promise<boolean[]> {
  const local = localProvider();
  const notes: Snapshot['notes'] = {
    get: async (name) => kept.get(name) ?? null,
    set: async (name, text) => void kept.set(name, text),
  };
  const ran: boolean[] = [];
  for (const run of runs) {
    const { text, isGivenCheck, hasImage, ...settings } = { ...USUAL, ...run };
    const image = hasImage ? { name: 'image', id: 'sha256:1' } : null;
    const sandboxes: SandboxProvider = {
      ...local,
      snapshot: async (...args) => ({ ...(await local.snapshot(...args)), image, notes }),
    };
    const purposes: string[] = [];
    const lab = new Lab({
      tree: await treeOf({ 'a.txt': text }),
      sandboxes,
      settings: { ...NO_SETTINGS, ...settings },
      limits: { commandTimeoutMs: 60_000, suiteBudgetMs: 600_000, mutationBudgetMs: 0 },
      isGivenCheck,
      signal: new AbortController().signal,
      onCommand: async (purpose) => void purposes.push(purpose),
    });
    const { baseline } = await lab.prepare().finally(() => lab.dispose());
    expect(baseline?.run.output).toContain(text);
    ran.push(purposes.includes('baseline'));
  }
  return ran;
}

describe('a kept baseline', () => {
  it('stands for the same tree and settings, and for no others', async () => {
    const others = [{ text: 'b' }, { testCommand: 'cat ./a.txt' }, { env: { MODE: 'strict' } }];
    expect(await ranTests([{}, {}, ...others, {}])).toEqual([true, false, true, true, true, false]);
  });

  it.each<[string, Run]>([
    ['a check that the user names', { isGivenCheck: true }],
    ["the host's own tools", { hasImage: false }],
    ['tests that could not run', { testCommand: 'cat a.txt; no-such-runner' }],
  ])('is not used for %s', async (_, run) => {
    expect(await ranTests([run, run])).toEqual([true, true]);
  });

  it('is measured again if it is damaged', async () => {
    const kept = new Map<string, string>();
    await ranTests([{}], kept);
    for (const [name, text] of kept) kept.set(name, text.slice(0, 20));
    expect(await ranTests([{}, {}], kept)).toEqual([true, false]);
  });
});
