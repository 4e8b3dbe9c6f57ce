import { readFile, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { statOf } from '../../adapters/git/swap.js';
import { fileStore } from '../../adapters/store/file-store.js';
import { PatchPilotError } from '../../core/errors.js';
import { EVENT_VERSION, type RunEvent } from '../../core/events.js';
import type { Model } from '../../core/ports/model.js';
import type { BaseTree } from '../../core/ports/source.js';
import { replay } from '../../core/run-state.js';
import { listSome } from '../../core/text.js';
import type { Work } from '../../engine/run.js';
import type { Services } from '../services.js';
import { readApiUrl } from '../settings/app-settings.js';
import { settingsFor } from '../settings/repository-settings.js';
import type { Attendant } from './hand-over.js';
import { type LocalRun, LocalRunner } from './local-run.js';
import { type RunPlan, savePlan } from './run-plan.js';
import type { SavedRun } from './saved-runs.js';
import { EVENTS_FILE, whileOwning } from './trace.js';

export interface Resumption {
  /** From `findSavedRun`, with any changes to its plan. */
  saved: SavedRun;
  model: Model | null;
}

const refusal = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);

/** Goes on from the run's log, under the limits that it began with. If this throws, the log is as it was. */
export async function resumeRun(services: Services, request: Resumption, attendant: Attendant): Promise<LocalRun> {
  const { trace, folder, plan, state } = request.saved;
  const { task, limits, model: modelName } = state.started;
  const runner = new LocalRunner(services, folder, attendant);
  await checkGitHub(plan, runner, services);

  return runner.withBase(plan, task.base, async (tree, { audit, auditHash }) => {
    checkUnchanged(request.saved, tree, auditHash);
    const { settings } = await settingsFor(tree, services.settings, task.givenCheck ?? undefined);
    const work = { task, tree, settings, limits, model: modelName === null ? null : request.model, audit };
    checkEquipped(request.saved, work, attendant);
    return whileOwning(trace, async () => {
      await savePlan(trace, plan, services.settings.home);
      const events = await reopen(join(trace, EVENTS_FILE));
      attendant.onEvent(events.resumed, replay(events.all));
      return runner.run(trace, plan, work);
    });
  });
}

async function checkGitHub({ pullRequestFor }: RunPlan, runner: LocalRunner, { settings }: Services): Promise<void> {
  if (!pullRequestFor) return;
  if (pullRequestFor.apiUrl !== readApiUrl(settings.env)) {
    throw refusal('The run began on another GitHub.', `Set GITHUB_API_URL to ${pullRequestFor.apiUrl}.`);
  }
  if ((await runner.github()).token) return;
  throw refusal(
    'The run is to open a pull request, and there is no token now.',
    'Set GITHUB_TOKEN, run `gh auth login`, or pass --no-pr.',
  );
}

function checkUnchanged({ state, plan, folder }: SavedRun, tree: BaseTree, auditHash: string | null): void {
  const { task, at } = state.started;
  const { auditFolder } = plan;
  if (tree.base.tree !== task.base.tree) {
    // The log has only the old tree's hash, so the times of files have to point the way.
    const newer = [...tree.entries.keys()].filter((path) => (statOf(folder, path)?.mtimeMs ?? 0) > Date.parse(at));
    const hint = newer.length > 0 ? ` Written since: ${listSome(newer, 10)}.` : '';
    throw refusal(
      `The files have changed since the run began, so what it found no longer holds. Its base was ${task.base.description}.${hint}`,
      'Put them back as they were, or start a new run.',
    );
  }
  if (auditFolder && auditHash !== task.auditHash) {
    throw refusal(
      task.auditHash ? `The audit folder ${auditFolder} has changed since the run began.` : 'The run had no audit.',
      'Give it the hidden tests that it began with, or start a new run.',
    );
  }
}

function checkEquipped(
  { state }: SavedRun,
  { model, audit }: Pick<Work, 'model' | 'audit'>,
  { tell }: Attendant,
): void {
  const { task, model: began } = state.started;
  if (task.auditHash && !audit) throw refusal('The run had an audit folder.', 'Name it again with --audit.');
  if (began && !model) throw refusal(`The run began with ${began}, and no model is set now.`, 'Set its key again.');
  if (model && model.name !== began) {
    tell?.(`The run began with ${began}. ${model.name} gets its findings, but not its conversation.`);
  }
}

async function reopen(path: string): Promise<{ resumed: RunEvent; all: RunEvent[] }> {
  // A process that was killed may have left half a line.
  await truncate(path, (await readFile(path)).lastIndexOf('\n') + 1);
  const store = fileStore(path);
  const events = await store.read();
  const at = new Date().toISOString();
  const resumed = { version: EVENT_VERSION, seq: events.length + 1, at, type: 'run_resumed' } as const;
  await store.append(resumed);
  return { resumed, all: [...events, resumed] };
}
