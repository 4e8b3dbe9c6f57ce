import type { Patch } from '../core/patch.js';
import type { Sandbox, Snapshot } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Limits } from '../core/task.js';
import type { CommandResult } from '../core/test-run.js';

/** Where a proof takes place. */
export interface Workbench {
  tree: BaseTree;
  snapshot: Snapshot;
  /** The repository's own additions to the paths that no patch may change, as `.gitignore` patterns. */
  protectedPaths: readonly string[];
  /** From the repository's configuration; `null` leaves it to the toolchain. */
  lintCommand: string | null;
  limits: Pick<Limits, 'commandTimeoutMs' | 'suiteBudgetMs' | 'mutationBudgetMs'>;
  onCommand(purpose: string, command: string, result: CommandResult): Promise<void>;
}

/** Lends a fresh sandbox that holds the base and the patch. */
export async function withSandbox<T>(
  snapshot: Snapshot,
  patch: Patch,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const sandbox = await snapshot.open();
  try {
    if (patch.length > 0) await sandbox.workspace.write(patch);
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}
