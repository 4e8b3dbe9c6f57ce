import { z } from 'zod';

const symbolSchema = z.object({
  name: z.string(),
  kind: z.enum(['function', 'method', 'class', 'type', 'module', 'variable', 'macro']),
  /** The name of the class, module or function that it belongs to. */
  parent: z.string().nullable(),
  /** Counted from 1, both included. */
  line: z.int(),
  endLine: z.int(),
});
export type CodeSymbol = z.infer<typeof symbolSchema>;

export const rankedFileSchema = z.object({
  path: z.string(),
  /** From 0 to 1: the file's share of all the evidence. */
  score: z.number(),
  why: z.string(),
  /** The likeliest first. Their scores are shares within the file. */
  functions: z.array(symbolSchema.extend({ score: z.number(), why: z.string() })),
});
export type RankedFile = z.infer<typeof rankedFileSchema>;

/** A file's place in the import graph. The lists may be cut short; the counts are whole. */
export const neighbourhoodSchema = z.object({
  path: z.string(),
  imports: z.array(z.string()),
  importCount: z.int(),
  importedBy: z.array(z.string()),
  importerCount: z.int(),
  /** The nearest existing tests. */
  tests: z.array(z.string()),
});
export type Neighbourhood = z.infer<typeof neighbourhoodSchema>;

export const fullName = ({ name, parent }: CodeSymbol) => (parent ? `${parent}.${name}` : name);
