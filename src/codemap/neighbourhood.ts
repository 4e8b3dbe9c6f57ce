import type { Neighbourhood } from '../core/code-map.js';
import { isTestSide } from '../toolchains/test-side.js';
import type { CodeMap } from './map.js';
import { nearestTests } from './nearest-tests.js';

const MAX_NEIGHBOURS = 30;

/** What surrounds a file. A path that the map does not have, such as a new file's, has no neighbours. */
export function neighbourhoodOf(map: CodeMap, path: string): Neighbourhood {
  const { imports = [], importedBy = [] } = map.files.get(path) ?? {};
  const some = (paths: readonly string[]) =>
    [...paths.filter((each) => !isTestSide(each)), ...paths.filter(isTestSide)].slice(0, MAX_NEIGHBOURS);
  return {
    path,
    imports: some(imports),
    importCount: imports.length,
    importedBy: some(importedBy),
    importerCount: importedBy.length,
    tests: map.files.has(path) && !isTestSide(path) ? nearestTests(map, path) : [],
  };
}
