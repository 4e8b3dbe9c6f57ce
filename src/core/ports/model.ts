import { z } from 'zod';
import { PatchPilotError } from '../errors.js';
import type { Image } from '../task.js';

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** JSON as the model wrote it, which may be broken. */
  arguments: z.string(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** Where a server reports no usage, it is estimated: a call is never free. */
const usageSchema = z.object({
  /** All of the input, the cached tokens too. */
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number().optional(),
  cacheWriteTokens: z.number().optional(),
  /** At the price of the day of the call. Left out where no price is known. */
  usd: z.number().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

/** What these tokens cost, in dollars. */
export type Price = (tokens: Usage) => number;

export const modelReplySchema = z.object({
  text: z.string(),
  calls: z.array(toolCallSchema),
  /** Only the calls of a `complete` reply may run, but every call must be answered. */
  ending: z.enum(['complete', 'cut_off', 'refused']),
  usage: usageSchema,
  /** The turn in the provider's own form, as JSON. It goes back unchanged, reasoning and signatures included. */
  raw: z.unknown(),
});
export type ModelReply = z.infer<typeof modelReplySchema>;

/** Marks a summary. The model is sent nothing that stands before it, and goes on under these terms. */
const restartSchema = z.object({
  cause: z.enum(['context', 'unavailable', 'tools', 'resumed']),
  isFallback: z.boolean(),
  lacksTools: z.boolean(),
  /** As it is set, or as an overflow suggests. */
  contextTokens: z.int().optional(),
});
export type Restart = z.infer<typeof restartSchema>;

export const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), text: z.string(), restart: restartSchema.optional() }),
  z.object({ role: z.literal('assistant'), reply: modelReplySchema }),
  z.object({ role: z.literal('tool'), callId: z.string(), text: z.string(), isError: z.boolean() }),
]);
export type Message = z.infer<typeof messageSchema>;

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  /** They go with the first message. */
  images?: readonly Image[];
  tools: readonly ToolDefinition[];
  maxOutputTokens: number;
}

export interface Model {
  /** `provider/model`. */
  readonly name: string;
  readonly takesImages: boolean;
  /** `null` where it is not known. */
  readonly price: Price | null;
  /** How many tokens a request and its reply may hold together, where that is known. */
  readonly contextTokens?: number;
  /** The operator says that it cannot call tools. */
  readonly lacksTools?: boolean;
  /** Takes over when this one is unavailable. */
  readonly fallback?: Model;
  /** Throws `model_failed`, or the signal's reason. */
  complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
}

/** A failure that the request's images may have caused, so that it is worth asking again without them. */
export class ImagesRefused extends PatchPilotError {}

/** A failure that every call will meet until a setting or the account changes, such as a wrong key. */
export class ModelUnusable extends PatchPilotError {}

/** Overload, a rate limit or silence that has outlasted the retries. Another model may still answer. */
export class ModelUnavailable extends PatchPilotError {}

/** The request does not fit the model's context. A shorter one may. */
export class ContextOverflow extends PatchPilotError {}

/** The server takes no tools for this model, so it is worth asking again without them. */
export class ToolsRefused extends PatchPilotError {}
