import { z } from 'zod';
import type { ToolDefinition } from '../../core/ports/model.js';

const BOUNDS = ['minLength', 'minItems', 'minimum', 'maximum', 'exclusiveMinimum', 'default'];

/** A call that the tool will not carry out. The message goes to the model, which may then do better. */
export class Refusal extends Error {}

/** Starts the result of a change that was made, and that the model should look at again before it hands anything in. */
export const WARNING = 'Warning: ';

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
  /** Calls that only look run together. Those that change are made again when a run goes on in a new workspace. */
  effect: 'looks' | 'changes' | 'concludes';
  /** For a tool whose refusals count: does to a new context what a refused call did to the earlier one. */
  afterRefusal?(context: Context): void;
}

export function defineTool<Schema extends z.ZodObject, Context, Conclusion = never>(
  name: string,
  description: string,
  schema: Schema,
  run: (input: z.output<Schema>, context: Context) => Promise<ToolResult<Conclusion>>,
  traits: Partial<Pick<Tool<Context>, 'effect' | 'afterRefusal'>> = {},
): Tool<Context, Conclusion> {
  const { $schema, ...parameters } = z.toJSONSchema(schema, { io: 'input', override: dropBounds });
  return { definition: { name, description, parameters }, schema, run, effect: 'concludes', ...traits };
}

/** Every call pays for the definitions. We check the bounds ourselves, and some providers refuse their keywords. */
function dropBounds({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  for (const keyword of BOUNDS) delete jsonSchema[keyword];
}
