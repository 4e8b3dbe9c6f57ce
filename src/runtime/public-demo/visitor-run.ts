import { folderSource } from '../../adapters/git/folder.js';
import { PatchPilotError } from '../../core/errors.js';
import { serializeEvent } from '../../core/events.js';
import { issueFromText } from '../../core/issue-text.js';
import type { RunState } from '../../core/run-state.js';
import { newTask } from '../../core/task.js';
import { runTask } from '../../engine/run-task.js';
import { suggest } from '../../engine/steps/suggest.js';
import { readAudit } from '../runs/audit-folder.js';
import { withTree } from '../runs/changes.js';
import type { Watcher } from '../runs/traced-run.js';
import type { Services } from '../services.js';
import { settingsFor } from '../settings/repository-settings.js';
import type { Example, Examples } from '../workspace/examples.js';
import { following } from '../workspace/orders.js';
import type { OwnModel } from '../workspace/runs.js';
import { type KeptRun, type Subject, withVisitorRemedy } from './kept-runs.js';
import { type DemoLimits, visitorLimits } from './limits.js';
import { visitorModel } from './own-model.js';
import { pastedSource } from './pasted-files.js';
import { NO_SANDBOXES } from './sandboxes.js';

export interface Stage extends Services {
  examples: Examples;
  limits: DemoLimits;
  baseUrls: ReadonlyMap<string, string>;
}

export interface VisitorRequest {
  subject: Subject;
  model: OwnModel | undefined;
  hint?: string | undefined;
  parent?: RunState;
}

/** The engine, with a log in memory and nothing of the operator's: no model, cache, budget or way to the web. */
export async function runForVisitor(
  stage: Stage,
  kept: KeptRun,
  request: VisitorRequest,
  watcher: Watcher,
): Promise<void> {
  const { settings, sandboxes, log } = stage;
  const { subject, hint = null, parent } = request;
  const { signal } = watcher;
  const { model = null, hideKey } = request.model ? await visitorModel(request.model, stage.baseUrls) : {};
  const { source, goal, issue, adapt, audit, auditHash } = await openSubject(stage, subject, signal);
  const runsNothing = sandboxes === NO_SANDBOXES;
  if (runsNothing && goal === 'migrate')
    throw usage('That example needs a sandbox, and there is none.', 'Pick another.');
  if (runsNothing && !model) throw usage('No code runs here, so only a model can suggest a fix.', 'Give your key.');

  await withTree(source, signal, async (tree) => {
    const task = newTask({ goal, issue, hint, base: tree.base, auditHash });
    const usual = { task, tree, ...(await settingsFor(tree, settings)), model, audit };
    const work = (await (parent ? following(parent, settings) : adapt)?.(usual)) ?? usual;
    await runTask({
      ...work,
      id: kept.id,
      signal,
      sandboxes,
      limits: visitorLimits(work.limits, stage.limits),
      docs: undefined,
      onlyStep: runsNothing ? suggest : undefined,
      publisher: async () => ({ kind: 'folder', isWritten: false }),
      store: { read: async () => [...kept.events], append: async (event) => void kept.events.push(event) },
      onEvent(event, state) {
        kept.state = withVisitorRemedy(state);
        kept.bytes += serializeEvent(event).length;
        watcher.onEvent(event, state);
      },
      redact: (text) => stage.redact(hideKey?.(text) ?? text),
      onError(error) {
        // A provider's words may quote the key or the code, and the visitor gets to read them.
        if (error instanceof PatchPilotError) log.info({ code: error.code }, "A visitor's run met an error.");
        else log.error({ stack: hideKey?.(stackOf(error)) ?? stackOf(error) }, "A visitor's run met an error.");
      },
    });
  });
}

const usage = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);
const stackOf = (error: unknown) => (error as Error | undefined)?.stack ?? String(error);

async function openSubject({ examples }: Stage, subject: Subject, signal: AbortSignal) {
  if (subject.kind === 'files') {
    const pasted: Omit<Example, 'folder'> = { goal: 'fix', issue: issueFromText(subject.issue) };
    return { ...pasted, source: pastedSource(subject.files), audit: undefined, auditHash: null };
  }
  const example = await examples.open(subject.example);
  const { audit, auditHash, hidden } = await readAudit(example.auditFolder, example.folder, signal);
  return { ...example, source: folderSource(example.folder, hidden), audit, auditHash };
}
