import { Workspace, type WorkspaceOptions } from '../agent/workspace.js';
import type { Patch } from '../core/patch.js';
import { whyProtected } from '../verify/admit.js';
import type { Run } from './run.js';

/** Lends the agent's tools a fresh sandbox that holds the base and a patch. */
export async function withWorkspace<T>(
  { lab, setup }: Run,
  applied: Patch,
  use: (workspace: Workspace) => Promise<T>,
  approve?: WorkspaceOptions['approve'],
): Promise<T> {
  const bench = await lab.bench();
  const { installation } = bench;
  const options = {
    ...bench,
    ...bench.limits,
    // Changes are against the run's own base, so they include a migration's upgrade.
    tree: setup.tree,
    applied,
    approve,
    leftovers: installation.leftovers,
    redact: setup.redact,
    whyProtected: (path: string) => whyProtected(path, bench),
  };
  // The patch is written here, so that dependencies which cannot be installed are the agent's to mend.
  return installation.lend([], async (sandbox) => {
    if (applied.length > 0) await sandbox.workspace.write(applied);
    return use(new Workspace({ ...options, sandbox, install: (patch) => installation.installAgain(sandbox, patch) }));
  });
}
