import { createInterface } from 'node:readline';
import { z } from 'zod';

const SHOWN_LINES = 30;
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
  for await (const line of createInterface({ input })) {
    const progress = progressSchema.parse(JSON.parse(line || '{}'));
    if (progress.error || progress.errorDetail) throw new Error(progress.errorDetail?.message ?? progress.error);
    onProgress?.(progress);
  }
}

/** The last lines of some output under a heading, to follow an error's sentence; nothing if there are none. */
export function ending(heading: string, output: string): string {
  const lines = output.trim().slice(-SHOWN_CHARACTERS).split('\n').slice(-SHOWN_LINES).join('\n');
  return lines && `\n${heading}\n${lines}`;
}
