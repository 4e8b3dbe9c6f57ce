import { GENERATED_FOLDERS } from '../core/paths.js';
import type { BaseTree } from '../core/ports/source.js';

const BORROWED_FOLDER = /^(vendor|third[_-]party|site-packages)$/;

/** The tree's paths without the dependencies that were checked in, which say nothing about the project. */
export function ownPaths(tree: BaseTree): string[] {
  const isForeign = (part: string) => GENERATED_FOLDERS.has(part) || BORROWED_FOLDER.test(part);
  return [...tree.entries.keys()].filter((path) => !path.split('/').some(isForeign));
}
