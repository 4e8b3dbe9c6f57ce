import { PatchPilotError } from '../../src/core/errors.js';
import { parseEvent, type RunEvent, serializeEvent } from '../../src/core/events.js';
import type { FileState, Patch } from '../../src/core/patch.js';
import type { Message, Model, ModelReply, ModelRequest } from '../../src/core/ports/model.js';
import type { Proposal } from '../../src/core/ports/publisher.js';
import type { SandboxProvider } from '../../src/core/ports/sandbox.js';
import type { BaseTree } from '../../src/core/ports/source.js';
import type { Store } from '../../src/core/ports/store.js';
import { type Limits, newTask, type Task } from '../../src/core/task.js';
import type { RunSetup } from '../../src/engine/run.js';
import { runTask } from '../../src/engine/run-task.js';
import { NO_SETTINGS } from '../../src/setup/settings.js';
import { localProvider } from './sandboxes.js';
import { type TestFile, treeOf } from './trees.js';

/** A reply of the model. Arguments that are a string are passed as they are, so they can be broken JSON. */
export interface Reply extends Partial<Pick<ModelReply, 'text' | 'ending' | 'usage'>> {
  calls?: { name: string; arguments: unknown }[];
}
export type Turn = Reply | ((request: ModelRequest, signal: AbortSignal) => Reply | Promise<Reply>);

export const uses = (name: string, args: unknown = {}): Reply => ({ calls: [{ name, arguments: args }] });
export const together = (...replies: Reply[]): Reply => ({ calls: replies.flatMap(({ calls = [] }) => calls) });
export const textOf = (message?: Message) => (message?.role === 'assistant' ? message.reply.text : message?.text) ?? '';

export const handsInEdgeCases = (files: Record<string, string>) =>
  uses('submit_edge_cases', { files: Object.entries(files).map(([path, content]) => ({ path, content })) });

/**
 * Plays the turns in order. The auditor and the search for a set-up have turns of their own; without them they hand in
 * nothing. Like a provider, the model refuses a history in which calls and results do not pair up.
 */
export function scriptedModel(
  turns: readonly Turn[],
  {
    name = 'scripted/model',
    auditorTurns,
    setupTurns,
  }: { name?: string } & Pick<Scene, 'auditorTurns' | 'setupTurns'> = {},
): Model & Record<'requests' | 'auditorRequests' | 'setupRequests', ModelRequest[]> {
  const requests: ModelRequest[] = [];
  const auditorRequests: ModelRequest[] = [];
  const setupRequests: ModelRequest[] = [];
  function turnFor(request: ModelRequest): Turn | undefined {
    const offers = (tool: string) => request.tools.some(({ name }) => name === tool);
    if (offers('try_setup')) return (setupTurns ?? [uses('give_up')])[setupRequests.push(request) - 1];
    if (!offers('submit_edge_cases')) return turns[requests.push(request) - 1];
    auditorRequests.push(request);
    return auditorTurns ? auditorTurns[auditorRequests.length - 1] : handsInEdgeCases({});
  }
  return {
    name,
    takesImages: true,
    price: null,
    requests,
    auditorRequests,
    setupRequests,
    async complete(request, signal) {
      signal.throwIfAborted();
      checkHistory(request.messages);
      const turn = turnFor(request);
      if (!turn) throw new Error(`The script has no more turns. The last message: ${textOf(request.messages.at(-1))}`);
      const { calls = [], ...rest } = typeof turn === 'function' ? await turn(request, signal) : turn;
      return {
        text: '',
        ending: 'complete',
        usage: { inputTokens: 100, outputTokens: 10 },
        raw: null,
        ...rest,
        calls: calls.map((call, index) => ({
          id: `call-${request.messages.length}-${index}`,
          name: call.name,
          arguments: typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments),
        })),
      };
    },
  };
}

function checkHistory(messages: readonly Message[]): void {
  let open: string[] = [];
  for (const message of messages) {
    if (open.shift() !== (message.role === 'tool' ? message.callId : undefined)) {
      throw new Error('Calls and their results do not pair up.');
    }
    if (message.role === 'assistant') open = message.reply.calls.map(({ id }) => id);
  }
  if (messages[0]?.role !== 'user' || messages.at(-1)?.role === 'assistant' || open.length > 0) {
    throw new Error("It is not the model's turn.");
  }
}

/** Keeps events in their stored form, as a real store does. */
export function memoryStore(events: readonly RunEvent[] = []): Store & { lines: string[] } {
  const lines = events.map(serializeEvent);
  return {
    lines,
    read: async () => lines.map(parseEvent),
    append: async (event) => void lines.push(serializeEvent(event)),
  };
}

const pagesBy = (expression: string) => `pages() {\n  echo $((${expression}))\n}\n`;
export const [BUGGY, ONE_MORE, ROUNDED_UP] = ['$1 / $2', '$1 / $2 + 1', '($1 + $2 - 1) / $2'];

/** A repository whose tests take milliseconds. `pages` does not count a last page that is not full. */
export const SHELL_PAGER = {
  'README.md': '# Pager\n\nCounts teh pages.\n',
  'src/pages.sh': pagesBy(BUGGY),
  'test/run.sh': `. src/pages.sh
for file in test/*.test.sh; do . "$file" || { echo "FAILED $file"; exit 1; }; done
`,
  'test/full.test.sh': '[ "$(pages 4 2)" = 2 ]\n',
};
export const LAST_PAGE_TEST = '[ "$(pages 3 2)" = 2 ]\n';

export const writes = (path: string, content: string) => uses('write_file', { path, content });
export const submitsFix = (cause: string) => uses('submit_fix', { cause, title: 'Count all pages', change: 'Done.' });
export const editsTo = (expression: string) =>
  uses('edit_files', { edits: [{ path: 'src/pages.sh', old_text: `((${BUGGY}))`, new_text: `((${expression}))` }] });

export const writesTest = together(writes('test/last.test.sh', LAST_PAGE_TEST), uses('submit_test'));
export const addsOne = together(editsTo(ONE_MORE), submitsFix('The count is one too low.'));
export const roundsUp = together(editsTo(ROUNDED_UP), submitsFix('The count rounds down.'));

export const newFileDiff = (path: string, line: string) => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}`;
export const TEST_DIFF = newFileDiff('test/last.test.sh', LAST_PAGE_TEST);
export const fixDiff = (expression: string) =>
  `--- a/src/pages.sh\n+++ b/src/pages.sh\n@@ -1,3 +1,3 @@\n pages() {\n-  echo $((${BUGGY}))\n+  echo $((${expression}))\n }\n`;
export const fenced = (...diffs: string[]) => diffs.map((diff) => `\`\`\`diff\n${diff}\`\`\`\n`).join('\n');

export const LIMITS: Limits = {
  attempts: 3,
  steps: 10,
  tokens: 1e6,
  commandTimeoutMs: 60_000,
  runTimeoutMs: 170_000,
  suiteBudgetMs: 60_000,
  mutationBudgetMs: 0,
  searchBudgetMs: 0,
  searchBudgetWithModelMs: 0,
};

export type TaskParts = Partial<Omit<Task, 'issue'> & Task['issue']>;

export function taskOf(parts: TaskParts = {}): Task {
  const {
    number = 1,
    title = 'The last page is missing',
    body = '`pages 3 2` is 1.',
    comments = [],
    images,
    ...rest
  } = parts;
  const base = { tree: 'tree', commit: null, branch: null, description: 'the working tree', notes: [] };
  const issue = { number, title, body, comments, ...(images && { images }) };
  return newTask({ goal: 'fix', issue, base, ...rest });
}

export interface Scene extends Partial<Omit<RunSetup, 'task' | 'limits' | 'settings'>> {
  task?: TaskParts;
  /** On top of `SHELL_PAGER`. */
  files?: Record<string, TestFile>;
  /** Without them, the run has no model. */
  turns?: readonly Turn[];
  auditorTurns?: readonly Turn[];
  setupTurns?: readonly Turn[];
  limits?: Partial<Limits>;
  settings?: Partial<RunSetup['settings']>;
}

const trees = new Map<Scene['files'], Promise<BaseTree>>();

/** Scenes that share their `files` share a tree. */
export function pagerWith(files?: Scene['files']): Promise<BaseTree> {
  const tree = trees.get(files) ?? treeOf({ ...SHELL_PAGER, ...files }).then(inMemory);
  trees.set(files, tree);
  return tree;
}

/** Runs a task on the shell pager, in local sandboxes. An error that is no PatchPilotError fails the test. */
export async function play({
  task,
  files,
  turns,
  auditorTurns,
  setupTurns,
  limits,
  settings,
  ...overrides
}: Scene = {}) {
  const tree = await pagerWith(files);
  const model = turns ? scriptedModel(turns, { auditorTurns, setupTurns }) : null;
  const { store = memoryStore() } = overrides;
  const proposals: Proposal[] = [];
  const errors: unknown[] = [];
  const snapshots = { made: 0, disposed: 0 };
  const state = await runTask({
    id: 'run-1',
    task: taskOf({ base: tree.base, ...task }),
    tree,
    settings: {
      ...NO_SETTINGS,
      testCommand: task?.givenCheck ?? 'sh test/run.sh',
      ...settings,
    },
    limits: { ...LIMITS, ...limits },
    model,
    sandboxes: counting(localProvider(), snapshots),
    store,
    async publisher(proposal) {
      proposals.push(proposal);
      return { kind: 'folder', isWritten: true };
    },
    redact: (text) => text,
    signal: new AbortController().signal,
    onEvent() {},
    onError: (error) => errors.push(error),
    ...overrides,
  });
  const unexpected = errors.find((error) => !(error instanceof PatchPilotError));
  if (unexpected) throw unexpected;
  const requests = model?.requests ?? [];
  return {
    state,
    ending: state.ending,
    events: await store.read(),
    proposals,
    errors,
    snapshots,
    requests,
    setupRequests: model?.setupRequests ?? [],
    auditorRequests: model?.auditorRequests ?? [],
    /** All that the model was told between its previous reply and the one with this index. */
    toldBefore(index: number): string {
      const messages = requests[index]?.messages ?? [];
      const news = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
      return news.map(textOf).join('\n');
    },
  };
}

/** Spares a git process for every sandbox. */
async function inMemory(tree: BaseTree): Promise<BaseTree> {
  const files = new Map<string, FileState>();
  for await (const { path, ...file } of tree.files()) files.set(path, file);
  return {
    ...tree,
    read: async (path) => files.get(path) ?? null,
    async *files(paths) {
      for (const [path, file] of files) if (paths?.includes(path) ?? true) yield { path, ...file };
    },
  };
}

function counting(provider: SandboxProvider, counts: { made: number; disposed: number }): SandboxProvider {
  return {
    ...provider,
    async snapshot(...args) {
      const snapshot = await provider.snapshot(...args);
      counts.made++;
      return { ...snapshot, dispose: () => snapshot.dispose().finally(() => counts.disposed++) };
    },
  };
}

/** A patch as its files' new contents; `null` for one that is deleted. */
export function contentsOf(patch: Patch = []): Record<string, string | null> {
  return Object.fromEntries(patch.map(({ path, after }) => [path, after?.bytes.toString() ?? null]));
}
