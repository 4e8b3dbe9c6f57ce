import { z } from 'zod';

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** JSON as the model wrote it, which may be broken. */
  arguments: z.string(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

export const modelReplySchema = z.object({
  text: z.string(),
  calls: z.array(toolCallSchema),
  /** Only the calls of a `complete` reply may run, but every call must be answered. */
  ending: z.enum(['complete', 'cut_off', 'refused']),
  /** Input counts cached tokens too. Where a server reports no usage, it is estimated: a call is never free. */
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }),
  /** The turn in the provider's own form, as JSON. It goes back unchanged, reasoning and signatures included. */
  raw: z.unknown(),
});
export type ModelReply = z.infer<typeof modelReplySchema>;

export const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), text: z.string() }),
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
  tools: readonly ToolDefinition[];
  maxOutputTokens: number;
}

export interface Model {
  /** `provider/model`. */
  readonly name: string;
  /** Throws `model_failed`, or the signal's reason. */
  complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
}
