import { afterEach } from '@jest/globals';
import { searchForFix } from '../../../src/repair/search/index.js';
import { NO_SETTINGS } from '../../../src/setup/settings.js';
import { Lab } from '../../../src/verify/lab.js';
import { localProvider } from '../../support/sandboxes.js';
import { treeOf } from '../../support/trees.js';

const labs: Lab[] = [];
afterEach(() => Promise.all(labs.splice(0).map((lab) => lab.dispose())));

/** Searches a repository whose own tests fail. `finds` are the lines that each edit adds. */
export async function searchIn(files: Record<string, string>, testCommand: string | null = null) {
  const commands: string[] = [];
  const lab = new Lab({
    tree: await treeOf(files),
    sandboxes: localProvider(),
    settings: { ...NO_SETTINGS, testCommand, setupCommands: [] },
    limits: { commandTimeoutMs: 150_000, suiteBudgetMs: 150_000, mutationBudgetMs: 0 },
    isGivenCheck: false,
    signal: new AbortController().signal,
    onCommand: async (purpose) => void commands.push(purpose),
  });
  labs.push(lab);
  const { baseline, problem } = await lab.prepare();
  if (!baseline) throw new Error(problem?.message);
  const failing = baseline.run.tests?.flatMap(({ id, status }) => (status === 'failed' ? id : [])) ?? [
    baseline.command,
  ];
  const { finds, tried } = await searchForFix({
    suite: (await lab.prover(baseline)).suite,
    failure: { test: [], failing, output: baseline.run.output },
    report: '',
    ranked: [],
    signal: new AbortController().signal,
    budgetMs: 150_000,
  });
  const added = finds.flatMap(({ patch }) =>
    patch.map(({ before, after }) => {
      const old = String(before?.bytes).split('\n');
      return String(after?.bytes)
        .split('\n')
        .filter((line) => !old.includes(line))
        .join('\n')
        .trim();
    }),
  );
  return { finds: added, tried, probeRuns: commands.filter((purpose) => purpose === 'search').length };
}
