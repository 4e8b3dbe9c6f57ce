import type { Patch } from '../core/patch.js';
import { isTestSide } from '../toolchains/index.js';

export function splitSides(patch: Patch): { test: Patch; source: Patch } {
  return {
    test: patch.filter(({ path }) => isTestSide(path)),
    source: patch.filter(({ path }) => !isTestSide(path)),
  };
}
