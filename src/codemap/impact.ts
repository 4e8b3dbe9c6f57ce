import { type CodeSymbol, fullName } from '../core/code-map.js';
import { changedLineNumbers, diffStat } from '../core/diff.js';
import type { FileChange, Patch } from '../core/patch.js';
import { isTestSide } from '../toolchains/test-side.js';
import type { CodeMap } from './map.js';
import { neighbourhoodOf } from './neighbourhood.js';

export interface FileImpact {
  path: string;
  change: 'added' | 'deleted' | 'changed';
  added: number;
  removed: number;
  isTest: boolean;
  /** The innermost ones that hold a changed line. */
  symbols: string[];
  /** The source files that import it, and its nearest tests. */
  importedBy: string[];
  tests: string[];
}

/** What a patch touches, by the map of the code after it. */
export function impactOf(patch: Patch, map: CodeMap): FileImpact[] {
  const stats = diffStat(patch);
  return patch.map((file, index) => {
    const { path, before, after } = file;
    const { symbols = [], importedBy = [] } = map.files.get(path) ?? {};
    return {
      path,
      change: after ? (before ? 'changed' : 'added') : 'deleted',
      added: stats[index]?.added ?? 0,
      removed: stats[index]?.removed ?? 0,
      isTest: isTestSide(path),
      symbols: changedAmong(symbols, file),
      importedBy: importedBy.filter((importer) => !isTestSide(importer)),
      tests: neighbourhoodOf(map, path).tests,
    };
  });
}

function changedAmong(symbols: readonly CodeSymbol[], file: FileChange): string[] {
  if (symbols.length === 0) return [];
  // Symbols are in reading order, so the last that holds a line is the innermost.
  const holders = changedLineNumbers(file).flatMap(
    (number) => symbols.findLast(({ line, endLine }) => line <= number && number <= endLine) ?? [],
  );
  return [...new Set(holders.map(fullName))];
}
