import type { Blueprint } from '../../src/core/ports/sandbox.js';
import type { BaseTree } from '../../src/core/ports/source.js';

/** The tree on an image, with nothing installed or kept unless `parts` says so. */
export function blueprintOf(tree: BaseTree, image = '', parts: Partial<Blueprint> = {}): Blueprint {
  return { tree, image: { name: image }, services: [], cacheKey: null, ...parts };
}
