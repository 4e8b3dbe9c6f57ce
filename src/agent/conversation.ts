import type { ModelReply } from '../core/ports/model.js';
import { cutMiddle } from '../core/text.js';
import { askModel, type Conversation, type Stop } from './ask-model.js';
import { answerCalls, redoCalls, type Turn, turnsIn } from './calls.js';
import type { Tool } from './tools/tool.js';

export type { Conversation, Stop };

const MAX_IDLE_REPLIES = 3;
const LAST_STEPS = 3;
const MAX_DIFFERENCES_LENGTH = 4000;

/** The same conversation, with an allowance of model calls of its own. */
export function withSteps(conversation: Conversation, steps: number): Conversation {
  const used = () => conversation.messages().filter(({ role }) => role === 'assistant').length;
  return { ...conversation, remaining: () => ({ ...conversation.remaining(), steps: steps - used() }) };
}

/**
 * One part of a conversation: lets the model use tools until one of them concludes, or a limit is reached. A part that
 * was cut short goes on where it stood, so `context` must be as it was when the part was opened.
 */
export async function converse<Context, Conclusion>(
  conversation: Conversation,
  opening: string,
  tools: readonly Tool<Context, Conclusion>[],
  context: Context,
): Promise<Conclusion | Stop> {
  const { add } = conversation;
  const toolbox = { tools, context };
  const definitions = tools.map(({ definition }) => definition);
  const unfinished = await conversation.unfinishedPart();
  if (unfinished.length === 0) await add({ role: 'user', text: opening });

  const turns = turnsIn(unfinished);
  const redone = await redoCalls(turns, toolbox);
  for (let notice = noticeOf(redone.differences); ; notice = null) {
    const turn = turns.at(-1);
    if (turn) {
      const conclusion = await answerCalls(turn, toolbox, add, redone.conclusion);
      if (conclusion) return conclusion;
      if (hasGoneIdle(turns)) return { kind: 'stopped', by: 'idleness', words: turn.reply.text };
      await sayOnce(conversation, reminderAfter(turn.reply, conversation.remaining().steps));
      await sayOnce(conversation, notice);
    }
    const reply = await askModel(conversation, definitions);
    if ('kind' in reply) return reply;
    turns.push({ reply, results: [] });
  }
}

function hasGoneIdle(turns: readonly Turn[]): boolean {
  const lastBusy = turns.findLastIndex(({ reply }) => reply.calls.length > 0 && reply.ending === 'complete');
  return turns.length - 1 - lastBusy >= MAX_IDLE_REPLIES;
}

/** An interrupted run may have said it already. */
async function sayOnce({ messages, add }: Conversation, text: string | null): Promise<void> {
  if (text === null) return;
  const news = messages().slice(messages().findLastIndex(({ role }) => role === 'assistant'));
  if (!news.some((message) => message.role === 'user' && message.text === text)) await add({ role: 'user', text });
}

function reminderAfter({ calls, ending }: ModelReply, stepsLeft: number): string | null {
  if (stepsLeft <= 0) return null;
  if (calls.length === 0)
    return ending === 'cut_off' ? 'Your reply was cut off. Be brief, and call a tool.' : 'Go on by calling a tool.';
  return stepsLeft === LAST_STEPS
    ? `You have ${LAST_STEPS} replies left. Submit what you have, or give up and say why.`
    : null;
}

/** A command need not do the same twice, and the model must not build on changes that are not there. */
function noticeOf(differences: readonly string[]): string | null {
  if (differences.length === 0) return null;
  const list = cutMiddle(differences.join('\n'), MAX_DIFFERENCES_LENGTH);
  return `The run was interrupted, and your calls were made again in a new workspace. These ended differently this time, so check your changes:\n${list}`;
}
