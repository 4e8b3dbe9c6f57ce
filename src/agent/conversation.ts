import type { Message, ModelReply, Restart } from '../core/ports/model.js';
import { oneLine } from '../core/text.js';
import { estimateTokens } from '../core/usage.js';
import { askModel, type Conversation, type Stop } from './ask-model.js';
import { answerCalls, orRefusal, type Toolbox, type Turn, toolFor, turnsIn } from './calls.js';
import { redoCalls } from './redo.js';
import { staleTurns } from './repetition.js';
import { describeTurns, fitToContext } from './summary.js';
import { restartFor, restartOf, threadOf } from './thread.js';
import { Refusal, type Tool, type ToolResult } from './tools/tool.js';

export type { Conversation, Stop };

const MAX_IDLE_REPLIES = 3;
const STALE_TURNS = { warned: 2, stopped: 4 };
const LAST_STEPS = 3;
const MAX_QUOTE_LENGTH = 1500;

export interface Aids<Context, Conclusion> {
  /** All that a new thread must know, in sections that may each be cut. Without it, that is the opening. */
  recap?(lacksTools: boolean): Promise<string[]>;
  /** The context for calls that are made again after an interruption, if it differs. */
  redoIn?: Context;
  /** Without it, a model that cannot call tools is not asked. */
  inWords?: {
    system: string;
    /** Says what such a reply must hold. */
    reminder: string;
    /** Acts on a reply that calls no tool. `null` if it holds nothing to act on. */
    take(text: string, context: Context): Promise<ToolResult<Conclusion> | null>;
  };
}

interface Part<Context, Conclusion> extends Toolbox<Context, Conclusion>, Aids<Context, Conclusion> {
  conversation: Conversation;
  opening: string;
  turns: Turn[];
}

/** The same conversation, with an allowance of model calls of its own. */
export function withSteps(conversation: Conversation, steps: number): Conversation {
  const used = () => conversation.messages().filter(({ role }) => role === 'assistant').length;
  return { ...conversation, remaining: () => ({ ...conversation.remaining(), steps: steps - used() }) };
}

const currentThread = ({ model, messages }: Conversation) => threadOf(model, messages());

/**
 * One part of a conversation: lets the model use tools until one of them concludes, or a limit is reached. A part that
 * was cut short goes on where it stood, so `context` must be as it was when the part was opened.
 */
export async function converse<Context, Conclusion>(
  conversation: Conversation,
  opening: string,
  tools: readonly Tool<Context, Conclusion>[],
  context: Context,
  aids: Aids<Context, Conclusion> = {},
): Promise<Conclusion | Stop> {
  const unfinished = await conversation.unfinishedPart();
  const part = { ...aids, conversation, opening, tools, context, turns: turnsIn(unfinished) };
  let restart = (await conversation.dueRestart?.()) ?? restartWithoutTools(conversation, unfinished);
  if ((restart ?? currentThread(conversation)).lacksTools && !part.inWords) return { kind: 'stopped', by: 'tools' };
  if (unfinished.length === 0 && !restart) await conversation.add({ role: 'user', text: opening });

  const redone = await redoCalls(part.turns, { tools, context: part.redoIn ?? context });
  for (let { notice } = redone; ; notice = null, restart = undefined) {
    const turn = part.turns.at(-1);
    // A turn from before a summary has had its answer.
    const isOpen = turn && turnsIn(currentThread(conversation).messages).length > 0;
    const ending = isOpen ? await answer(part, turn, redone.conclusion) : undefined;
    if (ending) return ending;
    if (restart) await startAnew(part, restart);
    await sayOnce(conversation, notice);
    const reply = await nextReply(part);
    if ('kind' in reply) return reply;
    part.turns.push({ reply, results: [] });
  }
}

/** A model without tools cannot look at the files, so each part begins with a summary that shows them. */
function restartWithoutTools(conversation: Conversation, unfinished: readonly Message[]): Restart | undefined {
  const thread = currentThread(conversation);
  return thread.lacksTools && !unfinished.some(restartOf) ? restartFor('tools', thread) : undefined;
}

/** Acts on a turn, and tells the model what it has to know before its next. */
async function answer<Context, Conclusion>(
  part: Part<Context, Conclusion>,
  turn: Turn,
  reached: Conclusion | undefined,
): Promise<Conclusion | Stop | undefined> {
  const { conversation, turns } = part;
  const words = await takeWords(part, turn.reply);
  const conclusion = words?.conclusion ?? (await answerCalls(turn, part, conversation.add, reached));
  if (conclusion) return conclusion;

  const { messages, lacksTools } = currentThread(conversation);
  // After a summary, the model has good reason to read the same files again.
  const stale = staleTurns(turns.slice(-turnsIn(messages).length), (call) => toolFor(call, part)?.effect === 'changes');
  if (stale >= STALE_TURNS.stopped) return { kind: 'stopped', by: 'repetition' };
  if (hasGoneIdle(turns)) return idleAfter(turn.reply, words?.text);

  const goOn = [!lacksTools && 'Go on by calling a tool.', part.inWords?.reminder].filter(Boolean).join(' ');
  const { steps } = conversation.remaining();
  if (steps > 0) await sayOnce(conversation, words?.text ?? reminderAfter(turn.reply, { steps, stale, goOn }));
  return undefined;
}

async function takeWords<Context, Conclusion>(
  { inWords, context }: Part<Context, Conclusion>,
  { calls, ending, text }: ModelReply,
): Promise<ToolResult<Conclusion> | null> {
  if (!inWords || calls.length > 0 || ending !== 'complete') return null;
  const result = await orRefusal(() => inWords.take(text, context));
  return result instanceof Refusal ? { text: `Error: ${result.message}` } : result;
}

async function nextReply<Context, Conclusion>(part: Part<Context, Conclusion>): Promise<ModelReply | Stop> {
  for (;;) {
    const { lacksTools } = currentThread(part.conversation);
    if (lacksTools && !part.inWords) return { kind: 'stopped', by: 'tools' };
    const reply = await askModel(part.conversation, frameOf(part, lacksTools));
    if (!('cause' in reply)) return reply;
    await startAnew(part, reply);
  }
}

function frameOf<Context, Conclusion>(
  { conversation, tools, inWords }: Part<Context, Conclusion>,
  lacksTools: boolean,
) {
  if (lacksTools && inWords) return { system: inWords.system, tools: [] };
  return { system: conversation.system, tools: tools.map(({ definition }) => definition) };
}

async function startAnew<Context, Conclusion>(part: Part<Context, Conclusion>, restart: Restart): Promise<void> {
  const { lacksTools, contextTokens } = restart;
  const sections = [...((await part.recap?.(lacksTools)) ?? [part.opening]), ...describeTurns(part.turns)];
  const text = fitToContext(sections, contextTokens, estimateTokens(frameOf(part, lacksTools)));
  await part.conversation.add({ role: 'user', text, restart });
}

function hasGoneIdle(turns: readonly Turn[]): boolean {
  const lastBusy = turns.findLastIndex(({ reply }) => reply.calls.length > 0 && reply.ending === 'complete');
  return turns.length - 1 - lastBusy >= MAX_IDLE_REPLIES;
}

/** @param objection why the diff in the reply was not taken */
function idleAfter({ ending, text }: ModelReply, objection: string | undefined): Stop {
  const words = oneLine(text, MAX_QUOTE_LENGTH);
  if (ending === 'refused') return { kind: 'stopped', by: 'refusal', words };
  const stop = { kind: 'stopped', by: 'idleness', words } as const;
  if (ending === 'cut_off') return { ...stop, flaw: 'Its last reply was cut off at the limit of its output.' };
  const [reason] = objection?.replace(/^Error: /, '').split('\n') ?? [];
  return reason ? { ...stop, flaw: `Its last diff got this answer: “${oneLine(reason, MAX_QUOTE_LENGTH)}”` } : stop;
}

/** An interrupted run may have said it already. */
async function sayOnce({ messages, add }: Conversation, text: string | null): Promise<void> {
  if (text === null) return;
  const news = messages().slice(messages().findLastIndex(({ role }) => role === 'assistant'));
  if (!news.some((message) => message.role === 'user' && message.text === text)) await add({ role: 'user', text });
}

function reminderAfter(
  { calls, ending }: ModelReply,
  now: { steps: number; stale: number; goOn: string },
): string | null {
  if (ending === 'refused') return `This is ordinary work on a repository, at its maintainers' request. ${now.goOn}`;
  if (calls.length === 0) return ending === 'cut_off' ? `Your reply was cut off. Be brief. ${now.goOn}` : now.goOn;
  if (now.stale === STALE_TURNS.warned)
    return 'You are repeating calls that cannot end differently. Try something else, or give up and say why.';
  return now.steps === LAST_STEPS
    ? `You have ${LAST_STEPS} replies left. Submit what you have, or give up and say why.`
    : null;
}
