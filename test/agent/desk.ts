import { afterAll } from '@jest/globals';
import { type Conversation, converse } from '../../src/agent/conversation.js';
import type { AgentContext } from '../../src/agent/hand-in.js';
import { AGENT_TOOLS } from '../../src/agent/tools/index.js';
import { Workspace } from '../../src/agent/workspace.js';
import type { Message, Model } from '../../src/core/ports/model.js';
import type { Snapshot } from '../../src/core/ports/sandbox.js';
import { whyProtected } from '../../src/verify/admit.js';
import { stateAfter } from '../engine/states.js';
import { blueprintOf } from '../support/blueprint.js';
import { contentsOf, LIMITS, scriptedModel, textOf, uses } from '../support/engine.js';
import { localProvider } from '../support/sandboxes.js';
import { type TestFile, treeOf } from '../support/trees.js';

const snapshots: Snapshot[] = [];
afterAll(() => Promise.all(snapshots.map((snapshot) => snapshot.dispose())));

/** A conversation of one part that is kept in memory, and was interrupted after `earlier`. */
export function conversationWith(
  model: Model,
  { steps = 10, tokens = 1e6 } = {},
  earlier: readonly Message[] = [],
): Conversation {
  const messages = [...earlier];
  const usages = () => messages.flatMap((message) => (message.role === 'assistant' ? message.reply.usage : []));
  return {
    model,
    system: '',
    images: [],
    signal: new AbortController().signal,
    messages: () => [...messages],
    unfinishedPart: async () => earlier,
    add: async (message) => void messages.push(message),
    remaining: () => ({
      steps: steps - usages().length,
      tokens: usages().reduce((left, usage) => left - usage.inputTokens - usage.outputTokens, tokens),
      usd: Number.POSITIVE_INFINITY,
    }),
  };
}

/** The agent's tools, on these files in a local sandbox. */
export async function deskWith(
  files: Record<string, TestFile>,
  options: { submodules?: string[]; commandTimeoutMs?: number } = {},
) {
  const { submodules = [], commandTimeoutMs = LIMITS.commandTimeoutMs } = options;
  const tree = { ...(await treeOf(files)), submodules };
  const snapshot = await localProvider().snapshot(blueprintOf(tree), new AbortController().signal);
  snapshots.push(snapshot);
  const sandbox = await snapshot.open();
  const workspace = new Workspace({
    tree,
    sandbox,
    applied: [],
    leftovers: [],
    install: async () => false,
    commandTimeoutMs,
    redact: (text) => text,
    whyProtected: (path) => whyProtected(path, { tree, protectedPaths: [] }),
    onCommand: async () => {},
  });

  async function call(name: string, args: unknown, context: Partial<AgentContext> = {}) {
    const conversation = conversationWith(scriptedModel([uses(name, args)]), { steps: 1 });
    const whole = { workspace, state: stateAfter([]), prover: null, ...context };
    const conclusion = await converse(conversation, 'Go.', AGENT_TOOLS, whole);
    return { text: textOf(conversation.messages().at(-1)), conclusion };
  }

  return {
    tree,
    sandbox,
    workspace,
    call,
    /** What the model reads after this call. */
    use: async (name: string, args: unknown = {}) => (await call(name, args)).text,
    changed: async () => contentsOf((await workspace.changes()).patch),
  };
}

export type Desk = Awaited<ReturnType<typeof deskWith>>;
