import type { CodeMap } from '../../codemap/map.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import type { Issue } from '../../core/task.js';
import type { Baseline } from '../../verify/baseline.js';

export interface ExampleRequest {
  issue: Issue;
  hint: string | null;
  tree: BaseTree;
  baseline: Baseline | null;
  /** The tree's map, if the caller has it at hand. */
  map?: CodeMap;
}

/** Test sides made of the issue's own examples, likeliest first. None has been run. */
export async function testsFromIssue(_request: ExampleRequest): Promise<Patch[]> {
  return [];
}
