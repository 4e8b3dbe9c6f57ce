import { z } from 'zod';
import type { ToolDefinition } from '../../core/ports/model.js';

/** A call that the tool will not carry out. The message goes to the model, which may then do better. */
export class Refusal extends Error {}

export interface ToolResult<Conclusion> {
  text: string;
  /** Ends the conversation's current part. */
  conclusion?: Conclusion;
}

export interface Tool<Context, Conclusion = never> {
  definition: ToolDefinition;
  schema: z.ZodType;
  /** Takes only arguments that `schema` has parsed. */
  run(input: unknown, context: Context): Promise<ToolResult<Conclusion>>;
  /** Its calls are made again, in their order, when a run goes on in a new workspace. */
  changesWorkspace?: boolean;
  /** For a tool whose refusals count: does to a new context what a refused call did to the earlier one. */
  afterRefusal?(context: Context): void;
}

export function defineTool<Schema extends z.ZodObject, Context, Conclusion = never>(
  name: string,
  description: string,
  schema: Schema,
  run: (input: z.output<Schema>, context: Context) => Promise<ToolResult<Conclusion>>,
  effects: Pick<Tool<Context>, 'changesWorkspace' | 'afterRefusal'> = {},
): Tool<Context, Conclusion> {
  const { $schema, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return { definition: { name, description, parameters }, schema, run, ...effects };
}
