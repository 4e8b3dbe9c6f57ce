import { z } from 'zod';
import { readableDiff } from '../core/diff.js';
import type { Patch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate } from '../core/task.js';
import { cutMiddle } from '../core/text.js';
import { splitSides } from '../verify/sides.js';
import { type Conversation, converse, withSteps } from './conversation.js';
import { describeIssue, paragraphs, tagged } from './prompts.js';
import { defineTool, Refusal } from './tools/tool.js';

const MAX_STEPS = 2;
const MAX_DIFF_LENGTH = 4000;
const LINES_AROUND = 40;

export interface Choice {
  /** Among the finds; `null` rejects them all. */
  index: number | null;
  reason: string;
}

const choose = defineTool(
  'choose_edit',
  'Picks the edit that fixes the issue, or none.',
  z.object({
    edit: z.int().min(0).describe('Its number, or 0 if none is right.'),
    reason: z.string().min(1).describe('One sentence.'),
  }),
  async ({ edit, reason }, finds: readonly Candidate[]) => {
    if (edit > finds.length) throw new Refusal(`There is no edit ${edit}.`);
    return { text: 'Noted.', conclusion: { index: edit === 0 ? null : edit - 1, reason } };
  },
);

/** One short model call. Nothing, if the model gives no answer. */
export async function chooseEdit(
  conversation: Conversation,
  { started, reproduction }: RunState,
  finds: readonly Candidate[],
): Promise<Choice | undefined> {
  const shown = (patch: Patch) => cutMiddle(readableDiff(patch), MAX_DIFF_LENGTH);
  const sources = finds.map(({ patch }) => splitSides(patch).source);
  const opening = paragraphs(
    describeIssue(started.task),
    reproduction?.test.length ? tagged('test', shown(reproduction.test)) : null,
    reproduction && tagged('output', reproduction.output),
    ...new Set(sources.flat().map(surroundingsOf)),
    ...sources.map((source, index) => `Edit ${index + 1}:\n${tagged('patch', shown(source))}`),
  );
  // A new test brings a new search, and so a new question in the same conversation.
  const used = conversation.messages().filter(({ role }) => role === 'assistant').length;
  const result = await converse(withSteps(conversation, used + MAX_STEPS), opening, [choose], finds);
  return 'kind' in result ? undefined : result;
}

function surroundingsOf({ path, before, after }: Patch[number]): string {
  const [old = [], edited = []] = [before, after].map((file) => file?.bytes.toString().split('\n'));
  const changed = old.findIndex((line, index) => line !== edited[index]);
  const lines = old.slice(Math.max(0, changed - LINES_AROUND), changed + LINES_AROUND);
  return `From ${path}, unedited:\n${tagged('source', cutMiddle(lines.join('\n'), 2 * MAX_DIFF_LENGTH))}`;
}
