import { z } from 'zod';
import { DONE } from './openai-client.js';
import { ErrorInReply, NoticedFault } from './protocol.js';

type Fields = Record<string, unknown>;

/** Each piece may repeat these, whereas any other text comes bit by bit. */
const LABELS = ['role', 'id', 'type', 'format'];
/** Some servers repeat these, and others split them. */
const REPEATED_OR_SPLIT = /^name$|signature$/;

const pieceOfCallSchema = z.looseObject({
  index: z.number().nullish(),
  id: z.string().nullish().catch(undefined),
  function: z.looseObject({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});
type PieceOfCall = z.infer<typeof pieceOfCallSchema>;

const deltaSchema = z.looseObject({
  tool_calls: z.array(pieceOfCallSchema).nullish(),
  reasoning_details: z.array(z.looseObject({})).nullish(),
});
const choiceSchema = z.object({
  delta: deltaSchema.nullish(),
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
  usage: z.unknown().optional(),
});
const chunkSchema = z.object({
  choices: z.array(choiceSchema).nullish(),
  usage: z.unknown().optional(),
  x_groq: z.object({ usage: z.unknown().optional(), error: z.unknown().optional() }).nullish(),
});

/**
 * The completion that the server would have sent whole. The SDK's own joining keeps only the last piece of a field
 * that it does not know, and those fields hold the reasoning that servers demand back.
 */
export async function joinChunks(events: AsyncIterable<unknown>, onProgress: () => void): Promise<unknown> {
  const deltas: z.infer<typeof deltaSchema>[] = [];
  let finishReason: string | null | undefined;
  let usage: unknown;
  let isDone = false;
  for await (const event of events) {
    isDone = event === DONE;
    if (isDone) break;
    const chunk = chunkSchema.parse(event);
    const choice = chunk.choices?.[0];
    const error = choice?.error ?? chunk.x_groq?.error;
    if (error) throw new ErrorInReply(error);
    // Kimi reports usage in the choice, and Groq in a field of its own.
    usage = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage ?? usage;
    finishReason = choice?.finish_reason || finishReason;
    if (choice?.delta) deltas.push(choice.delta);
    if (saysSomething(choice?.delta)) onProgress();
  }
  if (!finishReason && !(isDone && deltas.length > 0)) throw new NoticedFault('unreachable');
  return { choices: [{ message: joinDeltas(deltas), finish_reason: finishReason }], usage };
}

/** Some servers keep the connection open with empty deltas. */
function saysSomething(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' && value !== '';
  return Object.entries(value).some(([name, item]) => name !== 'role' && saysSomething(item));
}

function joinDeltas(deltas: readonly z.infer<typeof deltaSchema>[]): Fields {
  const calls = joinCalls(deltas.flatMap((delta) => delta.tool_calls ?? []));
  const details = joinReasoning(deltas.flatMap((delta) => delta.reasoning_details ?? []));
  // Groq's `channel` labels a piece, and is refused in a message.
  const rest = deltas.map(
    ({ tool_calls: _calls, reasoning_details: _details, channel: _channel, ...fields }) => fields,
  );
  return {
    ...rest.reduce<Fields>(join, { role: 'assistant', content: null }),
    ...(details.length > 0 && { reasoning_details: details }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function joinCalls(pieces: readonly PieceOfCall[]): Fields[] {
  const calls: PieceOfCall[] = [];
  for (const piece of pieces) {
    const place = calls.findLastIndex(({ index }) => typeof piece.index !== 'number' || index === piece.index);
    const call = calls[place];
    if (call && !startsAnother(piece, call)) calls[place] = join(call, piece);
    else calls.push(piece);
  }
  return calls.map(({ index: _index, ...call }) => call);
}

/** The index is not enough: Gemini sends none, and Ollama has given every call the same. */
function startsAnother(piece: PieceOfCall, call: PieceOfCall): boolean {
  if (!piece.function?.name || !call.function?.name) return false;
  if (piece.id && call.id && piece.id !== call.id) return true;
  const soFar = call.function.arguments;
  return Boolean(piece.function.arguments) && (typeof soFar === 'string' ? isJsonObject(soFar) : isFields(soFar));
}

/** OpenRouter sends a block of reasoning as many entries, the last with the signature of them all. */
function joinReasoning(pieces: readonly Fields[]): Fields[] {
  const blocks: Fields[] = [];
  for (const piece of pieces) {
    const last = blocks.at(-1);
    const isText = piece.type === 'reasoning.text' || piece.type === 'reasoning.summary';
    const goesOn = last && isText && last.type === piece.type && last.index === piece.index && !last.signature;
    if (goesOn) blocks[blocks.length - 1] = join(last, piece);
    else blocks.push(piece);
  }
  return blocks;
}

function join(whole: Fields, piece: Fields): Fields {
  const joined = Object.entries(piece).map(([name, value]) => [name, joinValues(name, whole[name], value)]);
  return { ...whole, ...Object.fromEntries(joined) };
}

function joinValues(name: string, old: unknown, added: unknown): unknown {
  if (typeof old === 'string' && typeof added === 'string') {
    if (LABELS.includes(name)) return old || added;
    return old === added && REPEATED_OR_SPLIT.test(name) ? old : old + added;
  }
  // Mistral sends its thinking as parts, and the answer after it as plain text.
  if (Array.isArray(old) || Array.isArray(added)) return [...asParts(old), ...asParts(added)];
  return isFields(old) && isFields(added) ? join(old, added) : (added ?? old ?? null);
}

function asParts(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content ? [{ type: 'text', text: content }] : [];
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

export function isJsonObject(text: string): boolean {
  try {
    JSON.parse(text);
    return text.trimStart().startsWith('{');
  } catch {
    return false;
  }
}
