import { toPatch } from '../core/patch.js';
import type { BaseTree } from '../core/ports/source.js';
import { type Conversation, converse, type Stop } from './conversation.js';
import { readDiffInWords } from './diff-in-words.js';
import { citationsInWords } from './evidence.js';
import { likelyFiles } from './excerpts.js';
import { briefing, fixerOpening, instructions, instructionsInWords } from './fixer-prompts.js';
import { type AgentContext, type Conclusion, handInFix, handInTest } from './hand-in.js';
import { prompt, sections } from './prompts.js';
import { describeWorkspace } from './summary.js';
import { toolsFor } from './tools/index.js';
import type { ToolResult } from './tools/tool.js';

/** Lets the model work until it hands in a test, a fix or both, or stops. */
export function letFixerWork(
  conversation: Conversation,
  tree: BaseTree,
  context: AgentContext,
): Promise<Conclusion | Stop> {
  const { state } = context;
  return converse(conversation, fixerOpening(state, conversation.messages().length === 0), toolsFor(state), context, {
    recap: async (lacksTools) =>
      lacksTools
        ? [...briefing(state), ...(await likelyFiles(tree, state)), ...instructionsInWords(state)]
        : sections(...briefing(state), ...instructions(state), await describeWorkspace(context.workspace)),
    redoIn: { ...context, workspace: context.workspace.unasked() },
    inWords: {
      system: prompt('fixer-in-words'),
      reminder: 'Without tools, answer with one unified diff.',
      take: (text) => handInWords(text, tree, context),
    },
  });
}

/** The diff never enters the workspace, so each of a model's diffs is against the same files. */
async function handInWords(
  text: string,
  tree: BaseTree,
  context: AgentContext,
): Promise<ToolResult<Conclusion> | null> {
  const { workspace, state, prover } = context;
  const found = await readDiffInWords(text, tree);
  if (!found) return null;
  await workspace.askApproval(found.patch);
  const made = await workspace.changes();
  const changes = { ...made, patch: toPatch([...made.patch, ...found.patch]) };
  if (!prover || state.understood?.kind === 'untestable')
    return { text: 'Submitted.', conclusion: { kind: 'untestable', patch: changes.patch, reason: found.cause } };
  const isOnlyATest = !state.reproduction && prover.split(changes.patch).source.length === 0;
  const citations = state.subject ? citationsInWords(text, state) : undefined;
  return isOnlyATest
    ? handInTest(changes, context)
    : handInFix(changes, { summary: found.cause, change: null, citations }, context);
}
