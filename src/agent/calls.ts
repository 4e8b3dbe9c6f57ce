import { z } from 'zod';
import { messageOf } from '../core/errors.js';
import type { Message, ModelReply, ToolCall } from '../core/ports/model.js';
import { cutMiddle } from '../core/text.js';
import { Refusal, type Tool, type ToolResult, WARNING } from './tools/tool.js';

const MAX_RESULT_LENGTH = 20_000;
const MAX_AT_ONCE = 8;

export type Result = Extract<Message, { role: 'tool' }>;

/** A reply of the model, with the results that its calls have so far, in their order. */
export interface Turn {
  reply: ModelReply;
  results: Result[];
}

export interface Toolbox<Context, Conclusion> {
  tools: readonly Tool<Context, Conclusion>[];
  context: Context;
}

export function turnsIn(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === 'assistant') turns.push({ reply: message.reply, results: [] });
    if (message.role === 'tool') turns.at(-1)?.results.push(message);
  }
  return turns;
}

/**
 * Runs the calls that have no result yet: in their order, but those that only look all at once. Providers refuse a
 * history in which a call has no result, so even calls that do not run are answered.
 */
export async function answerCalls<Context, Conclusion>(
  turn: Turn,
  toolbox: Toolbox<Context, Conclusion>,
  add: (result: Result) => Promise<void>,
  reached?: Conclusion,
): Promise<Conclusion | undefined> {
  const { reply, results } = turn;
  let conclusion = reached;
  const run = async (call: ToolCall) => {
    const objection = conclusion ? 'an earlier call ended this part of the work.' : objectionTo(call, turn, toolbox);
    if (objection) throw new Refusal(`Not run: ${objection}`);
    const { tool, input } = resolve(call, toolbox);
    return tool.run(input, toolbox.context);
  };
  while (results.length < reply.calls.length) {
    const batch = nextBatch(reply.calls.slice(results.length), toolbox);
    const outcomes = await Promise.allSettled(
      batch.map(async (call) => ({ call, outcome: await orRefusal(() => run(call)) })),
    );
    for (const settled of outcomes) {
      if (settled.status === 'rejected') throw settled.reason;
      const { call, outcome } = settled.value;
      if (!(outcome instanceof Refusal)) conclusion ??= outcome.conclusion;
      const result = resultOf(call, outcome);
      await add(result);
      results.push(result);
    }
  }
  return conclusion;
}

function nextBatch<Context, Conclusion>(calls: readonly ToolCall[], toolbox: Toolbox<Context, Conclusion>) {
  const firstOther = calls.findIndex((call) => toolFor(call, toolbox)?.effect !== 'looks');
  return calls.slice(0, Math.min(firstOther === -1 ? calls.length : Math.max(firstOther, 1), MAX_AT_ONCE));
}

function objectionTo<Context, Conclusion>(
  call: ToolCall,
  { reply, results }: Turn,
  toolbox: Toolbox<Context, Conclusion>,
) {
  if (reply.ending === 'cut_off') return 'your reply was cut off. Send less at once.';
  if (reply.ending === 'refused') return 'your reply ended in a refusal.';
  // Half a change would cost a whole attempt.
  const wentWrong = (earlier: ToolCall, { isError, text }: Result) =>
    toolFor(earlier, toolbox)?.effect === 'changes' && (isError || text.startsWith(WARNING));
  const isPremature = reply.calls.some((earlier, index) => results[index] && wentWrong(earlier, results[index]));
  return isPremature && toolFor(call, toolbox)?.effect === 'concludes'
    ? 'see first to the change above that went wrong.'
    : null;
}

function resultOf({ id }: ToolCall, outcome: ToolResult<unknown> | Refusal): Result {
  const isError = outcome instanceof Refusal;
  const text = isError ? `Error: ${outcome.message}` : outcome.text;
  return { role: 'tool', callId: id, text: cutMiddle(text, MAX_RESULT_LENGTH), isError };
}

export async function orRefusal<T>(attempt: () => Promise<T>): Promise<T | Refusal> {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export function toolFor<Context, Conclusion>({ name }: ToolCall, { tools }: Toolbox<Context, Conclusion>) {
  return tools.find(({ definition }) => definition.name === name);
}

export function resolve<Context, Conclusion>(call: ToolCall, toolbox: Toolbox<Context, Conclusion>) {
  const names = toolbox.tools.map(({ definition }) => definition.name);
  const tool = toolFor(call, toolbox);
  if (!tool) throw new Refusal(`There is no tool named ${call.name}. There are: ${names.join(', ')}.`);
  const parsed = tool.schema.safeParse(parseArguments(call.arguments));
  if (!parsed.success) throw new Refusal(`The arguments do not fit ${call.name}:\n${z.prettifyError(parsed.error)}`);
  return { tool, input: parsed.data };
}

function parseArguments(json: string): unknown {
  try {
    // Models write `null` for an argument that they mean to leave out.
    return JSON.parse(json || '{}', (_, value) => value ?? undefined);
  } catch (error) {
    throw new Refusal(`The arguments are not valid JSON: ${messageOf(error)}`);
  }
}
