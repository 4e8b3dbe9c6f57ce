import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { folderSource } from '../adapters/git/folder.js';
import { writeToFolder } from '../adapters/git/write-to-folder.js';
import { fileStore } from '../adapters/store/file-store.js';
import type { RunEvent } from '../core/events.js';
import { inheritance } from '../core/findings.js';
import type { Model } from '../core/ports/model.js';
import type { Approver, Publisher } from '../core/ports/publisher.js';
import type { EndedRun, RunState } from '../core/run-state.js';
import type { Issue } from '../core/task.js';
import { runTask } from '../engine/run-task.js';
import { settingsFor } from './repository-config.js';
import type { Services } from './services.js';
import { EVENTS_FILE, makeTraceFolder, writeReadableTrace } from './trace.js';

export interface FolderRun {
  folder: string;
  issue: Issue;
  hint: string | undefined;
  givenCheck: string | undefined;
  model: Model | null;
  approve: Approver;
  signal: AbortSignal;
  onEvent(event: RunEvent, state: RunState): void;
}

/** Runs on a copy of the folder as it is. What is thrown was found before the run started. */
export async function runOnFolder(services: Services, request: FolderRun): Promise<{ state: EndedRun; trace: string }> {
  const { folder, issue, hint = null, givenCheck, model, approve, signal, onEvent } = request;
  const tree = await folderSource(folder)(signal);
  try {
    const { settings, limits } = await settingsFor(tree, services.settings, givenCheck);
    const id = `${new Date().toISOString().replace(/[-:]|\..*/g, '')}-${randomBytes(3).toString('hex')}`;
    const trace = await makeTraceFolder(join(folder, '.patchpilot'), id);
    const state = await runTask({
      id,
      task: { goal: 'fix', issue, hint, base: tree.base, givenCheck: givenCheck ?? null, ...inheritance(null) },
      tree,
      settings,
      limits,
      model,
      sandboxes: services.sandboxes,
      store: fileStore(join(trace, EVENTS_FILE)),
      publisher: folderPublisher(folder, approve),
      redact: services.redact,
      signal,
      async onEvent(event, current) {
        if (event.type === 'candidate_judged' || event.type === 'run_ended') await writeReadableTrace(trace, current);
        onEvent(event, current);
      },
      onError: (err) => services.log.error({ err }, 'The run met an error.'),
    });
    return { state, trace };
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
