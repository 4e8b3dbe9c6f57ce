import type { BaseTree } from '../../core/ports/source.js';
import type { EndedRun } from '../../core/run-state.js';
import { newTask, type Task } from '../../core/task.js';
import type { Verdict } from '../../core/verdict.js';
import { givenLead } from '../../repair/leads.js';
import { type MigrationRecord, migrationToReplay } from '../../report/migration-receipt.js';
import type { Audit } from '../../verify/audit.js';
import { inconclusive } from '../../verify/verdicts.js';
import type { Services } from '../services.js';
import { settingsFor } from '../settings/repository-settings.js';
import type { Settings } from '../settings/settings.js';
import { type Change, withTree } from './changes.js';
import { runTraced, type TracedRun, type Watcher } from './traced-run.js';

export interface VerifyRequest extends Watcher, Partial<Pick<Task, 'givenCheck' | 'auditHash'>> {
  change: Change;
  /** Where the trace goes. */
  folder: string;
  testCommand: string | undefined;
  audit?: Audit;
  /** From the receipt that is replayed. */
  migration?: MigrationRecord;
}

/** The task and settings for proving a change on its base. */
export async function verification(
  change: Change,
  tree: BaseTree,
  operator: Settings,
  signal: AbortSignal,
  testCommand?: string,
) {
  const configure = (configured: BaseTree) => settingsFor(configured, operator, testCommand);
  const configured = await (change.configuration ? withTree(change.configuration, signal, configure) : configure(tree));
  const issue = { number: null, title: change.summary, body: '', comments: [] };
  const givenPatch = await givenLead(change.summary, () => change.patchOn(tree, signal));
  return {
    task: newTask({ goal: 'verify', issue, base: tree.base, givenPatch, givenCommit: change.commit ?? null }),
    tree,
    ...configured,
    model: null,
  };
}

/**
 * Proves anyone's patch. It needs no model, and writes nothing but its trace.
 * @param opening may still be checking its sandbox, while the base is read
 */
export function verifyPatch(opening: Services | Promise<Services>, request: VerifyRequest): Promise<TracedRun> {
  const { change, folder, testCommand, audit, auditHash = null, givenCheck = null, signal } = request;
  // Its failure is thrown below, once there is a tree to clean up.
  Promise.resolve(opening).catch(() => {});
  return withTree(change.base, signal, async (tree) => {
    const services = await opening;
    const work = await verification(change, tree, services.settings, signal, testCommand);
    const migration = request.migration && (await migrationToReplay(request.migration, tree));
    return runTraced(
      services,
      folder,
      { ...work, task: { ...work.task, auditHash, givenCheck, migration }, audit },
      request,
    );
  });
}

/** A run that ended before it could judge, for want of an image or of time, is inconclusive. */
export function verdictOf({ candidates: [given], ending }: EndedRun): Verdict {
  const code = ending.outcome === 'unresolved' ? 'timeout' : 'setup_failed';
  return given?.verdict ?? inconclusive([], { code, message: ending.reason, remedy: ending.remedy ?? '' });
}
