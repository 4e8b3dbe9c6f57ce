import { fileURLToPath } from 'node:url';
import { afterEach } from '@jest/globals';
import type { Verdict } from '../../src/core/verdict.js';
import { NO_SETTINGS, type RepositorySettings } from '../../src/setup/settings.js';
import { Lab } from '../../src/verify/lab.js';
import type { ProofOptions } from '../../src/verify/prover.js';
import type { Workbench } from '../../src/verify/workbench.js';
import { localProvider } from '../support/sandboxes.js';
import { patchOf, type TestFile, treeOf } from '../support/trees.js';

export type Files = Record<string, TestFile>;

interface LabOptions extends Partial<RepositorySettings>, Partial<Workbench['limits']> {
  isGivenCheck?: boolean;
  /** How long the baseline is said to have taken. */
  baselineMs?: number;
}

const labs: Lab[] = [];
afterEach(() => Promise.all(labs.splice(0).map((lab) => lab.dispose())));

/** A prepared repository in local sandboxes. Mutants are off unless they are given a budget. */
export async function labOf(files: Files, options: LabOptions = {}) {
  const tree = await treeOf(files);
  const purposes: string[] = [];
  const lab = new Lab({
    tree,
    sandboxes: localProvider({ dependenciesFrom: fileURLToPath(new URL('../..', import.meta.url)) }),
    settings: { ...NO_SETTINGS, ...options },
    limits: { commandTimeoutMs: 60_000, suiteBudgetMs: 600_000, mutationBudgetMs: 0, ...options },
    isGivenCheck: options.isGivenCheck ?? false,
    signal: new AbortController().signal,
    onCommand: async (purpose) => void purposes.push(purpose),
  });
  labs.push(lab);
  const { baseline, problem } = await lab.prepare();
  if (baseline) baseline.run.durationMs = options.baselineMs ?? baseline.run.durationMs;
  function prover() {
    if (!baseline) throw new Error(problem?.message);
    return lab.prover(baseline);
  }
  async function prove(changes: Record<string, TestFile | null>, proofOptions?: ProofOptions): Promise<Verdict> {
    return (await (await prover()).prove(await patchOf(tree, changes), proofOptions)).verdict;
  }
  return { tree, problem, purposes, prover, prove };
}

/** "rejected regression", "verified exit_code_only". */
export function gist({ verdict, reasons, warnings }: Verdict): string {
  return [verdict, ...new Set([...reasons, ...warnings].map(({ code }) => code))].join(' ');
}
