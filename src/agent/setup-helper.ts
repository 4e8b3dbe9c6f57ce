import { z } from 'zod';
import type { BaseTree } from '../core/ports/source.js';
import { hasPassingTest } from '../core/test-run.js';
import { lastLines } from '../core/text.js';
import type { Preparation } from '../verify/baseline.js';
import { type Conversation, converse, withSteps } from './conversation.js';
import { listPaths } from './list-paths.js';
import { runCommand } from './tools/change.js';
import { listFiles, readFile, search } from './tools/look.js';
import { defineTool, Refusal, type Tool } from './tools/tool.js';
import type { Workspace } from './workspace.js';

const MAX_STEPS = 12;
const MAX_TRIES = 4;
const MAX_OUTPUT_LENGTH = 4000;

export interface SetupCommands {
  setup: string[];
  test: string;
}

interface Context {
  /** Holds the base with no network: for looking only. */
  workspace: Workspace;
  /** Installs and runs the tests in fresh sandboxes. */
  replay(commands: SetupCommands): Promise<Preparation>;
}
type Ending = { kind: 'works'; commands: SetupCommands; preparation: Preparation } | { kind: 'gave_up' };

const trySetup = defineTool(
  'try_setup',
  'In a fresh sandbox, runs the `setup` commands with network, and then `test` without. If the tests run, the work is done.',
  z.object({ setup: z.array(z.string().trim().min(1)).max(10), test: z.string().trim().min(1) }),
  async (commands, context: Context & { triesLeft: number }) => {
    const preparation = await context.replay(commands);
    const failure = whyNotUsable(preparation);
    if (!failure) return { text: 'The tests run.', conclusion: { kind: 'works', commands, preparation } as Ending };
    if (--context.triesLeft === 0) return { text: failure, conclusion: { kind: 'gave_up' } as Ending };
    throw new Refusal(`${failure}\n\nTries left: ${context.triesLeft}.`);
  },
  { afterRefusal: (context) => context.triesLeft-- },
);

const giveUp = defineTool('give_up', 'Ends the search, if no commands can work here.', z.object({}), async () => ({
  text: 'Ended.',
  conclusion: { kind: 'gave_up' as const },
}));

const TOOLS: readonly Tool<Context & { triesLeft: number }, Ending>[] = [
  listFiles,
  readFile,
  search,
  runCommand,
  trySetup,
  giveUp,
];

/** Lets the model look for commands that work. It sees the repository and the failure, and nothing of the issue. */
export async function findSetup(conversation: Conversation, tree: BaseTree, failed: Preparation, context: Context) {
  const where = failed.image ? `The image is ${failed.image.name}.` : "Commands run with this machine's own tools.";
  const opening = [`The repository's files:\n${listPaths([...tree.entries.keys()])}`, where, whyNotUsable(failed)];
  const result = await converse(withSteps(conversation, MAX_STEPS), opening.join('\n\n'), TOOLS, {
    ...context,
    triesLeft: MAX_TRIES,
  });
  return result.kind === 'works' ? result : null;
}

function whyNotUsable({ baseline, problem }: Preparation): string | null {
  const output = baseline?.run.output ?? '';
  const printed = problem?.output ?? (baseline ? `$ ${baseline.command}\n${lastLines(output, MAX_OUTPUT_LENGTH)}` : '');
  if (problem) return `${problem.message}\n${printed}`.trim();
  const hasRunTests = baseline?.run.tests
    ? hasPassingTest(baseline.run)
    : baseline?.run.exitCode === 0 && output.trim() !== '';
  return hasRunTests ? null : `No test was seen to pass.\n${printed}`;
}
