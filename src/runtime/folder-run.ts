import { folderSource } from '../adapters/git/folder.js';
import { writeToFolder } from '../adapters/git/write-to-folder.js';
import type { Model } from '../core/ports/model.js';
import type { Approver, Publisher } from '../core/ports/publisher.js';
import { type Issue, newTask } from '../core/task.js';
import { readAudit } from './audit-folder.js';
import { settingsFor } from './repository-settings.js';
import type { Services } from './services.js';
import { runTraced, type TracedRun, type Watcher } from './traced-run.js';

export interface FolderRun extends Watcher {
  folder: string;
  issue: Issue;
  hint: string | undefined;
  givenCheck: string | undefined;
  auditFolder: string | undefined;
  model: Model | null;
  approve: Approver;
}

/** Runs on a copy of the folder as it is. What is thrown was found before the run started. */
export async function runOnFolder(services: Services, request: FolderRun): Promise<TracedRun> {
  const { folder, issue, hint = null, givenCheck, model, approve, signal } = request;
  const { audit, auditHash, hidden } = await readAudit(request.auditFolder, folder, signal);
  const tree = await folderSource(folder, hidden)(signal);
  try {
    const task = newTask({ goal: 'fix', issue, hint, base: tree.base, givenCheck: givenCheck ?? null, auditHash });
    const configured = await settingsFor(tree, services.settings, givenCheck);
    const publisher = folderPublisher(folder, approve);
    return await runTraced(services, folder, { task, tree, ...configured, model, audit, publisher }, request);
  } finally {
    await tree.dispose();
  }
}

function folderPublisher(folder: string, approve: Approver): Publisher {
  return async ({ patch }, signal) => {
    const isWritten = await approve(patch, signal);
    if (isWritten) await writeToFolder(folder, patch);
    return { kind: 'folder', isWritten };
  };
}
