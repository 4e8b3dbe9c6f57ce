import { PatchPilotError } from '../../core/errors.js';
import type { Issue, Migration } from '../../core/task.js';
import { oneLine } from '../../core/text.js';
import type { Work } from '../../engine/run.js';
import type { Settings } from '../settings/settings.js';
import { type AskedMigration, readMigration } from './migration-request.js';
import { docsFor } from './research.js';

const DEFAULT_TIMEOUT_MS = 240_000;
/** Mutants only qualify a proof, and must not use up the time that it has. */
const MAX_MUTATION_MS = 20_000;

/** For a migration that no issue describes. */
export function migrationIssue({ vendor, to }: AskedMigration): Issue {
  return { number: null, title: oneLine(`Migrate to ${vendor} ${to}`, 300), body: '', comments: [] };
}

/** Turns the work on an issue into a migration. Throws `usage` or `config_invalid`. */
export async function asMigration(
  work: Work,
  asked: AskedMigration,
  settings: Settings,
  example?: Migration['example'],
): Promise<Work> {
  const migration = { ...(await readMigration(asked, work.tree)), example };
  checkAudit(migration, work);
  return equippedToMigrate({ ...work, task: { ...work.task, goal: 'migrate', migration } }, settings);
}

/** What a migration's run needs beyond its task. */
export function equippedToMigrate(work: Work, settings: Settings): Work {
  const { task, limits } = work;
  return {
    ...work,
    settings: { ...work.settings, testCommand: task.givenCheck ?? work.settings.testCommand },
    limits: {
      ...limits,
      runTimeoutMs: settings.env.PATCHPILOT_RUN_TIMEOUT ? limits.runTimeoutMs : DEFAULT_TIMEOUT_MS,
      mutationBudgetMs: Math.min(limits.mutationBudgetMs, MAX_MUTATION_MS),
    },
    docs: docsFor(settings),
  };
}

function checkAudit({ contract, isAuditOnly }: Migration, { audit }: Work): void {
  const usage = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);
  if (isAuditOnly && !audit) throw usage('Only the audit is asked for, and there is none.', 'Name it with --audit.');
  if (audit && contract && !('cases' in audit))
    throw usage(
      'The audit is a folder of tests, and the protected cases are for an adapter.',
      'Give --audit a JSON file of cases.',
    );
  if (audit && !contract && 'cases' in audit)
    throw usage(
      'The audit is a file of cases, and there is no adapter to call.',
      'Add --adapter and --cases, or give --audit a folder of tests.',
    );
}
