import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';

export interface Suspicion {
  code: 'special_cased_input' | 'test_aware_source' | 'text_only_test';
  message: string;
}

export async function inspect(_sides: { tree: BaseTree; test: Patch; source: Patch }): Promise<Suspicion[]> {
  return [];
}
