import { z } from 'zod';
import { messageOf } from '../core/errors.js';
import type { Message, Model, ModelReply, ModelRequest, ToolCall } from '../core/ports/model.js';
import { cutMiddle } from '../core/text.js';
import { Refusal, type Tool, type ToolResult } from './tools/tool.js';

const MAX_OUTPUT_TOKENS = 16_000;
const MAX_RESULT_LENGTH = 20_000;
const MAX_IDLE_REPLIES = 3;
const LAST_STEPS = 3;

/** A conversation lives in the run's log, so it only ever grows at its end and survives the worker. */
export interface Conversation {
  model: Model;
  system: string;
  signal: AbortSignal;
  messages(): readonly Message[];
  add(message: Message): Promise<void>;
  remaining(): { steps: number; tokens: number };
}

export interface Stop {
  kind: 'stopped';
  by: 'steps' | 'tokens' | 'idleness';
  /** The model's last words, if it had any. */
  words: string;
}

/** The same conversation, with an allowance of model calls of its own. */
export function withSteps(conversation: Conversation, steps: number): Conversation {
  const used = () => conversation.messages().filter(({ role }) => role === 'assistant').length;
  return { ...conversation, remaining: () => ({ ...conversation.remaining(), steps: steps - used() }) };
}

/** Lets the model use tools until one of them concludes, or a limit is reached. */
export async function converse<Context, Conclusion>(
  conversation: Conversation,
  opening: string,
  tools: readonly Tool<Context, Conclusion>[],
  context: Context,
): Promise<Conclusion | Stop> {
  const { model, system, signal, messages, add, remaining } = conversation;
  await answerInterruptedCalls(conversation);
  await add({ role: 'user', text: opening });

  for (let idleReplies = 0; ; ) {
    const request = {
      system,
      messages: messages(),
      tools: tools.map((t) => t.definition),
      maxOutputTokens: MAX_OUTPUT_TOKENS,
    };
    const { steps, tokens } = remaining();
    const affordable = tokens - estimateInputTokens(request);
    if (steps <= 0) return { kind: 'stopped', by: 'steps', words: '' };
    if (affordable < 1000) return { kind: 'stopped', by: 'tokens', words: '' };

    const reply = await model.complete(
      { ...request, maxOutputTokens: Math.min(MAX_OUTPUT_TOKENS, affordable) },
      signal,
    );
    await add({ role: 'assistant', reply });
    const conclusion = await answerCalls(conversation, reply, (call) => runCall(call, tools, context));
    if (conclusion) return conclusion;

    idleReplies = reply.calls.length > 0 && reply.ending === 'complete' ? 0 : idleReplies + 1;
    if (idleReplies === MAX_IDLE_REPLIES) return { kind: 'stopped', by: 'idleness', words: reply.text };
    const reminder = reminderAfter(reply, steps - 1);
    if (reminder) await add({ role: 'user', text: reminder });
  }
}

/** Providers refuse a history in which a call has no result, so even calls that do not run are answered. */
async function answerCalls<Conclusion>(
  { add }: Conversation,
  { calls, ending }: ModelReply,
  run: (call: ToolCall) => Promise<ToolResult<Conclusion>>,
): Promise<Conclusion | undefined> {
  let conclusion: Conclusion | undefined;
  for (const call of calls) {
    let [text, isError] = ['', false];
    try {
      if (ending !== 'complete') throw new Refusal('Not run: your reply was cut off. Send less at once.');
      if (conclusion) throw new Refusal('Not run: an earlier call ended this part of the work.');
      ({ text, conclusion } = await run(call));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      [text, isError] = [`Error: ${error.message}`, true];
    }
    await add({ role: 'tool', callId: call.id, text: cutMiddle(text, MAX_RESULT_LENGTH), isError });
  }
  return conclusion;
}

function runCall<Context, Conclusion>(call: ToolCall, tools: readonly Tool<Context, Conclusion>[], context: Context) {
  const names = tools.map(({ definition }) => definition.name);
  const tool = tools[names.indexOf(call.name)];
  if (!tool) throw new Refusal(`There is no tool named ${call.name}. There are: ${names.join(', ')}.`);
  const parsed = tool.schema.safeParse(parseArguments(call.arguments));
  if (!parsed.success) throw new Refusal(`The arguments do not fit ${call.name}:\n${z.prettifyError(parsed.error)}`);
  return tool.run(parsed.data, context);
}

function parseArguments(json: string): unknown {
  try {
    // Models write `null` for an argument that they mean to leave out.
    return JSON.parse(json || '{}', (_, value) => value ?? undefined);
  } catch (error) {
    throw new Refusal(`The arguments are not valid JSON: ${messageOf(error)}`);
  }
}

async function answerInterruptedCalls({ messages, add }: Conversation): Promise<void> {
  const turn = messages().slice(messages().findLastIndex(({ role }) => role === 'assistant'));
  const [reply, ...results] = turn;
  if (reply?.role !== 'assistant') return;
  for (const { id } of reply.reply.calls.slice(results.filter(({ role }) => role === 'tool').length)) {
    await add({ role: 'tool', callId: id, text: 'The run was interrupted before this call ended.', isError: true });
  }
}

function reminderAfter({ calls, ending }: ModelReply, stepsLeft: number): string | null {
  if (stepsLeft <= 0) return null;
  if (calls.length === 0)
    return ending === 'cut_off' ? 'Your reply was cut off. Be brief, and call a tool.' : 'Go on by calling a tool.';
  return stepsLeft === LAST_STEPS
    ? `You have ${LAST_STEPS} replies left. Submit what you have, or give up and say why.`
    : null;
}

/** The last measured size of the conversation, and a generous guess at what came after it. */
function estimateInputTokens({ system, messages, tools }: ModelRequest): number {
  const last = messages.findLastIndex(({ role }) => role === 'assistant');
  const measured = messages[last];
  const added = JSON.stringify(measured ? messages.slice(last + 1) : [system, tools, messages]).length / 3;
  const { inputTokens = 0, outputTokens = 0 } = measured?.role === 'assistant' ? measured.reply.usage : {};
  return Math.ceil(inputTokens + outputTokens + added);
}
