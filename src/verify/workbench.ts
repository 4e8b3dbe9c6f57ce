import type { Contract } from '../core/cases.js';
import type { Upgrade } from '../core/migration.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Subject } from '../core/research.js';
import type { Limits } from '../core/task.js';
import type { CommandListener } from '../setup/install.js';
import type { Installation } from '../setup/installation.js';

/** What a migration is held to, beyond the usual proof. */
export interface MigrationTerms {
  subject: Subject;
  contract: Contract | null;
  /** The workbench's tree has it already. */
  upgrade: Upgrade | null;
  /** The repository's tests are the protected cases. */
  areTestsFixed: boolean;
}

/** Where a proof takes place. */
export interface Workbench {
  tree: BaseTree;
  installation: Installation;
  /** The repository's own additions to the paths that no patch may change, as `.gitignore` patterns. */
  protectedPaths: readonly string[];
  limits: Pick<Limits, 'commandTimeoutMs' | 'suiteBudgetMs' | 'mutationBudgetMs'>;
  onCommand: CommandListener;
  migration?: MigrationTerms;
}
