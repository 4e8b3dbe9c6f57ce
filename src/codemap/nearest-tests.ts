import { posix } from 'node:path';
import { holdsTests } from '../toolchains/test-side.js';
import { distance } from './layout.js';
import type { CodeMap } from './map.js';

const MAX_TESTS = 3;

/** What a file is about, by its name: `src/cart/index.js`, `test_cart.py` and `CartTest.java` all give `cart`. */
function subjectOf(path: string): string {
  const { dir, name } = posix.parse(path);
  const bare = name.replace(/^tests?[_-]|^Test(?=[A-Z])|[._-](tests?|spec)$|Tests?$/g, '');
  return (/^(index|mod|__init__)$/.test(bare) ? posix.basename(dir) : bare).replace(/[_-]/g, '').toLowerCase();
}

/** The tests of a file, the nearest first: those named after it, those that import it, then those of its importers. */
export function nearestTests({ files }: CodeMap, path: string): string[] {
  const subject = subjectOf(path);
  const folders = new Set(path.split('/').slice(0, -1));
  const importers = new Set(files.get(path)?.importedBy);
  const indirect = new Set([...importers].flatMap((importer) => files.get(importer)?.importedBy ?? []));
  const closeness = (test: string) =>
    (subjectOf(test) === subject ? 4 : 0) + (importers.has(test) ? 2 : Number(indirect.has(test)));
  // A tree of tests often mirrors the sources from another root.
  const sharedFolders = (test: string) => test.split('/').filter((part) => folders.has(part)).length;
  return [...files.keys()]
    .map((test) => ({ test, points: closeness(test) }))
    .filter(({ test, points }) => points > 0 && test !== path && holdsTests(test))
    .map((each) => ({ ...each, shared: sharedFolders(each.test), steps: distance(each.test, path) }))
    .sort((a, b) => b.points - a.points || b.shared - a.shared || a.steps - b.steps)
    .slice(0, MAX_TESTS)
    .map(({ test }) => test);
}
