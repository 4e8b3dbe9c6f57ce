import { createInterface } from 'node:readline';
import { z } from 'zod';
import { lastLines } from '../../../core/text.js';

const SHOWN_CHARACTERS = 3000;

const progressSchema = z.object({
  stream: z.string().optional(),
  aux: z.object({ ID: z.string().optional() }).optional(),
  error: z.string().optional(),
  errorDetail: z.object({ message: z.string().optional() }).optional(),
});

/** Follows a pull or a build to its end. The engine answers 200 at once, and reports a failure as one more line. */
export async function followProgress(
  input: NodeJS.ReadableStream,
  onProgress?: (progress: z.infer<typeof progressSchema>) => void,
): Promise<void> {
  // Cutting the request off after a failure is an error too, and by then the loop no longer listens.
  const lines = createInterface({ input }).on('error', () => {});
  for await (const line of lines) {
    const progress = progressSchema.parse(JSON.parse(line || '{}'));
    if (progress.error || progress.errorDetail) throw new Error(progress.errorDetail?.message ?? progress.error);
    onProgress?.(progress);
  }
}

/** The last lines of some output under a heading, to follow an error's sentence; nothing if there are none. */
export function ending(heading: string, output: string): string {
  const lines = lastLines(output, SHOWN_CHARACTERS);
  return lines && `\n${heading}\n${lines}`;
}
