import type { Run } from './run.js';
export async function rankingOf(_: Run): Promise<{ path: string }[]> {
  return [];
}
