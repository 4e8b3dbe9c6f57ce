import type { BaseTree } from '../core/ports/source.js';
import type { Limits } from '../core/task.js';
import type { CommandListener } from '../setup/install.js';
import type { Installation } from '../setup/installation.js';

/** Where a proof takes place. */
export interface Workbench {
  tree: BaseTree;
  installation: Installation;
  /** The repository's own additions to the paths that no patch may change, as `.gitignore` patterns. */
  protectedPaths: readonly string[];
  limits: Pick<Limits, 'commandTimeoutMs' | 'suiteBudgetMs' | 'mutationBudgetMs'>;
  onCommand: CommandListener;
}
