import { z } from 'zod';
import { type Patch, toPatch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import { isTestSide } from '../toolchains/index.js';
import { type Conversation, converse, withSteps } from './conversation.js';
import { auditorPrompt } from './prompts.js';
import { runCommand } from './tools/change.js';
import { listFiles, readFile, search } from './tools/look.js';
import { defineTool, Refusal, type Tool } from './tools/tool.js';
import type { Workspace } from './workspace.js';

const MAX_STEPS = 6;

interface Context {
  workspace: Workspace;
}
type Written = { kind: 'written'; tests: Patch };

const submitEdgeCases = defineTool(
  'submit_edge_cases',
  'Hands in new test files. Hand in none if the issue decides nothing beyond its own example.',
  z.object({ files: z.array(z.object({ path: z.string(), content: z.string() })).max(3) }),
  async ({ files }, { workspace }: Context) => {
    const tests: Patch = [];
    for (const { path: given, content } of files) {
      const { path, file } = await workspace.find(given);
      if (file) throw new Refusal(`${path} exists. Choose a new name.`);
      if (!isTestSide(path)) throw new Refusal(`${path} is not named or placed as a test.`);
      await workspace.checkRoomFor(path);
      tests.push({ path, before: null, after: { mode: '100644', bytes: Buffer.from(content) } });
    }
    // Writing them shows that each path can be written.
    await workspace.edit(tests);
    return { text: 'Submitted.', conclusion: { kind: 'written' as const, tests: toPatch(tests) } };
  },
);

const TOOLS: readonly Tool<Context, Written>[] = [listFiles, readFile, search, runCommand, submitEdgeCases];

/** @param workspace holds the base, and nothing of the fix or its test */
export async function writeEdgeCases(
  conversation: Conversation,
  state: RunState,
  workspace: Workspace,
): Promise<Patch> {
  const result = await converse(withSteps(conversation, MAX_STEPS), auditorPrompt(state), TOOLS, { workspace });
  return result.kind === 'written' ? result.tests : [];
}
