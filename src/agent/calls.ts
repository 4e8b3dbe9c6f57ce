import { z } from 'zod';
import { messageOf } from '../core/errors.js';
import type { Message, ModelReply, ToolCall } from '../core/ports/model.js';
import { cutMiddle, oneLine } from '../core/text.js';
import { Refusal, type Tool } from './tools/tool.js';

const MAX_RESULT_LENGTH = 20_000;
const MAX_ARGUMENTS_LENGTH = 200;

type Result = Extract<Message, { role: 'tool' }>;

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
 * Runs the calls that have no result yet. Providers refuse a history in which a call has none, so even calls that do
 * not run are answered.
 */
export async function answerCalls<Context, Conclusion>(
  { reply, results }: Turn,
  toolbox: Toolbox<Context, Conclusion>,
  add: (result: Result) => Promise<void>,
  reached?: Conclusion,
): Promise<Conclusion | undefined> {
  let conclusion = reached;
  for (const call of reply.calls.slice(results.length)) {
    const result = await orRefusal(() => {
      if (reply.ending !== 'complete') throw new Refusal('Not run: your reply was cut off. Send less at once.');
      if (conclusion) throw new Refusal('Not run: an earlier call ended this part of the work.');
      const { tool, input } = resolve(call, toolbox);
      return tool.run(input, toolbox.context);
    });
    const isError = result instanceof Refusal;
    if (!isError) conclusion = result.conclusion;
    const text = isError ? `Error: ${result.message}` : result.text;
    await add({ role: 'tool', callId: call.id, text: cutMiddle(text, MAX_RESULT_LENGTH), isError });
  }
  return conclusion;
}

/**
 * Brings a fresh context to where these turns left theirs. Only the last turn can have concluded, and the log does not
 * say by which call, so all of its calls that went well are made again; of the others, only those with a lasting effect.
 * @returns also how each call ended that did not end as it had before
 */
export async function redoCalls<Context, Conclusion>(
  turns: readonly Turn[],
  toolbox: Toolbox<Context, Conclusion>,
): Promise<{ conclusion?: Conclusion; differences: string[] }> {
  const differences: string[] = [];
  for (const turn of turns.filter(({ reply }) => reply.ending === 'complete')) {
    for (const [index, call] of turn.reply.calls.entries()) {
      const earlier = turn.results[index];
      if (!earlier) break;
      const { conclusion, difference } = await redoCall(call, earlier, toolbox, turn === turns.at(-1));
      if (conclusion) return { conclusion, differences };
      if (difference) differences.push(`${call.name} ${oneLine(call.arguments, MAX_ARGUMENTS_LENGTH)}: ${difference}`);
    }
  }
  return { differences };
}

async function redoCall<Context, Conclusion>(
  call: ToolCall,
  earlier: Result,
  toolbox: Toolbox<Context, Conclusion>,
  mayConclude: boolean,
): Promise<{ conclusion?: Conclusion; difference?: string }> {
  const outcome = await orRefusal(async () => {
    const { tool, input } = resolve(call, toolbox);
    if (earlier.isError) tool.afterRefusal?.(toolbox.context);
    if (earlier.isError || !(tool.changesWorkspace || mayConclude)) return {};
    const { text, conclusion } = await tool.run(input, toolbox.context);
    // What a command prints varies from one time to the next, but its status stands last.
    const isDifferent = tool.changesWorkspace && lastLineOf(text) !== lastLineOf(earlier.text);
    return { conclusion, difference: isDifferent ? lastLineOf(text) : undefined };
  });
  if (!(outcome instanceof Refusal)) return outcome;
  return earlier.isError ? {} : { difference: outcome.message };
}

const lastLineOf = (text: string) => text.slice(text.lastIndexOf('\n') + 1);

async function orRefusal<T>(attempt: () => Promise<T>): Promise<T | Refusal> {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function resolve<Context, Conclusion>(call: ToolCall, { tools }: Toolbox<Context, Conclusion>) {
  const names = tools.map(({ definition }) => definition.name);
  const tool = tools[names.indexOf(call.name)];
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
