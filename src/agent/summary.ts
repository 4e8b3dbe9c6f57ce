import { readableDiff } from '../core/diff.js';
import { PatchPilotError } from '../core/errors.js';
import { cutMiddle, oneLine } from '../core/text.js';
import { estimateTokens } from '../core/usage.js';
import { orRefusal, type Turn } from './calls.js';
import { paragraphs, tagged } from './prompts.js';
import { Refusal } from './tools/tool.js';
import type { Workspace } from './workspace.js';

/** The rest of the context is for the work that follows. */
const SUMMARY_SHARE = 0.5;
const MIN_SUMMARY_TOKENS = 300;
const MAX_NOTES_LENGTH = 8000;
const MAX_THOUGHT_LENGTH = 600;
const MAX_CALL_LENGTH = 160;
const MAX_CHANGES_LENGTH = 12_000;

export async function describeWorkspace(workspace: Workspace): Promise<string | false> {
  const changes = await orRefusal(() => workspace.changes());
  if (changes instanceof Refusal || changes.patch.length === 0) return false;
  return `The workspace now holds these changes:\n${tagged('changes', cutMiddle(readableDiff(changes.patch), MAX_CHANGES_LENGTH))}`;
}

/** The work so far, as the log has it. A summary by the model would cost a call, and might lose what matters. */
export function describeTurns(turns: readonly Turn[]): string[] {
  const last = turns.at(-1);
  if (!last) return [];
  const notes = turns.flatMap(({ reply, results }) => [
    oneLine(reply.text, MAX_THOUGHT_LENGTH),
    ...reply.calls.map(
      (call, index) =>
        `- ${call.name} ${oneLine(call.arguments, MAX_CALL_LENGTH)}${results[index]?.isError ? ' (failed)' : ''}`,
    ),
  ]);
  return [
    `This conversation replaces an earlier one, in which you did this:\n${tagged('notes', cutMiddle(notes.filter(Boolean).join('\n'), MAX_NOTES_LENGTH))}`,
    ...last.results.map(({ text }) => tagged('last_result', text)),
  ];
}

/**
 * Joins the sections so that they leave room in the context. The longest are cut first, each with a mark.
 * @param fixedTokens what every request holds besides its messages
 */
export function fitToContext(
  sections: readonly string[],
  contextTokens: number | undefined,
  fixedTokens: number,
): string {
  if (contextTokens === undefined) return paragraphs(...sections);
  const roomTokens = contextTokens * SUMMARY_SHARE - fixedTokens;
  if (roomTokens < MIN_SUMMARY_TOKENS) throw contextTooSmall();
  const lengths = sections.map(({ length }) => length);
  const total = lengths.reduce((sum, length) => sum + length, 0);
  const longest = fairShare(lengths, (total * roomTokens) / estimateTokens(sections));
  return paragraphs(...sections.map((section) => cutMiddle(section, longest)));
}

/** The greatest length to which all can be cut so that together they fit. */
function fairShare(lengths: readonly number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - index);
    if (length > share) return Math.floor(share);
    left -= length;
  }
  return Number.POSITIVE_INFINITY;
}

function contextTooSmall(): PatchPilotError {
  return new PatchPilotError(
    'model_failed',
    "The model's context is too small: not even a summary of the issue fits in it.",
    'Give the model a context of 32,000 tokens or more, or choose another with PATCHPILOT_MODEL.',
  );
}
