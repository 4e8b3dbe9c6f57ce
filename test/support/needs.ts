import { describe } from '@jest/globals';

type Need = 'docker' | 'pytest' | 'openapi';

const missing: Partial<Record<Need, string>> = JSON.parse(process.env.PATCHPILOT_TEST_MISSING ?? '{}');

/** An image with Node, Python and pytest. */
export const TEST_IMAGE = process.env.PATCHPILOT_TEST_IMAGE ?? '';

/** `describe`, skipped with the reason in its title where the machine lacks something. */
export function describeNeeding(need: Need, title: string, body: () => void): void {
  if (missing[need]) describe.skip(`${title} (needs ${need}: ${missing[need]})`, body);
  else describe(title, body);
}
