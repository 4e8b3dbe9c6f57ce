import { z } from 'zod';
import { candidateSchema } from './task.js';

/** What a search among small edits came to. */
export const searchResultSchema = z.object({
  tried: z.int(),
  /** Its time ran out. */
  isCutShort: z.boolean(),
  /** The edits that passed the screening, likeliest first, each with the frozen test. */
  finds: z.array(candidateSchema),
});
export type SearchResult = z.infer<typeof searchResultSchema>;
