import type { FileState } from '../../../src/core/patch.js';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { inspect, type Suspicion } from '../../../src/verify/inspect/index.js';
import { splitSides } from '../../../src/verify/sides.js';

type Files = Record<string, string>;

/** What inspection makes of writing these files over the base's. */
export async function suspicionsOf(
  tree: BaseTree,
  base: Files,
  files: Files,
  mended: string[] = [],
): Promise<Suspicion[]> {
  const state = (text?: string): FileState | null =>
    text === undefined ? null : { mode: '100644', bytes: Buffer.from(text) };
  const patch = Object.entries(files).map(([path, text]) => ({ path, before: state(base[path]), after: state(text) }));
  return (await inspect({ tree, ...splitSides(patch) })).suspicionsGiven(mended);
}
