import { posix } from 'node:path';
import { pathsOf } from '../core/patch.js';
import { isWithin } from '../core/paths.js';
import { count, listSome } from '../core/text.js';
import type { Package } from '../toolchains/toolchain.js';
import type { Sides } from './sides.js';
import type { Suite } from './suite.js';
import type { Addition } from './verdicts.js';

/** The tests that a patch answers to. */
export type Scope =
  | { kind: 'whole'; only?: undefined }
  /** In a monorepo: the packages that it touches, and those that depend on them. */
  | { kind: 'packages'; only: string[]; folders: string[] }
  /** For a suite over the time budget. */
  | { kind: 'related'; only: string[] };

const IMPORTING_LINE = /^(?=.{0,300}$).*\b(import|from|require|include)\b.*$/gm;

export const WHOLE: Scope = { kind: 'whole' };

export async function scopeOf(suite: Suite, sides: Sides): Promise<Scope> {
  if (suite.files.size === 0) return WHOLE;
  if (suite.isOverBudget) {
    const only = await relatedTests(suite, sides);
    return suite.isUnfinished || (only.length > 0 && suite.leavesOut(only).length > 0)
      ? { kind: 'related', only }
      : WHOLE;
  }
  return suite.isGivenCheck ? WHOLE : packageScope(suite, sides);
}

/** What the reviewer is told about the tests that did not run. */
export function describeScope(scope: Scope, suite: Suite): Addition {
  if (scope.kind === 'whole') return {};
  if (scope.kind === 'packages') return { packages: scope.folders };
  const others = suite.leavesOut(scope.only);
  const reason = `The suite takes more than ${suite.bench.limits.suiteBudgetMs / 1000} seconds, so only related tests ran.`;
  const left = `${count(others.length, 'other test file is', 'other test files are')} left to CI: ${listSome(others)}.`;
  return { warnings: others.length > 0 ? [{ code: 'partial_suite', message: `${reason} ${left}` }] : [] };
}

/** The test files that the patch touches, or that name a file that it changes. */
export async function relatedTests(suite: Suite, { test, source }: Sides): Promise<string[]> {
  return [...new Set([...pathsOf(test), ...(await testsNaming(suite, pathsOf(source)))])].sort();
}

export async function testsNaming({ files, bench }: Suite, paths: readonly string[]): Promise<string[]> {
  const related = new Set<string>();
  const names = paths.map(moduleName);
  for await (const { path, bytes } of names.length > 0 ? bench.tree.files() : []) {
    if (files.has(path) && names.some((name) => path.includes(name) || bytes.includes(name))) related.add(path);
  }
  return [...related];
}

/** The name under which a file is imported. */
function moduleName(path: string): string {
  const { dir, name } = posix.parse(path);
  return /^(index|__init__|mod)$/.test(name) ? posix.basename(dir) : name;
}

async function packageScope(suite: Suite, { test, source }: Sides): Promise<Scope> {
  const { toolchain, project, isInput } = suite.bench.installation.recipe;
  const changed = pathsOf([...test, ...source]);
  if (changed.length === 0 || changed.some(isInput)) return WHOLE;
  const packages = ((await toolchain?.packages?.(project)) ?? []).toSorted((a, b) => b.folder.length - a.folder.length);
  const ownerOf = (path: string) => packages.find(({ folder }) => isWithin(path, folder))?.folder ?? '';
  // What lies in no package of its own, such as shared settings, can reach them all.
  if (changed.some((path) => ownerOf(path) === '')) return WHOLE;

  const affected = withDependents(changed.map(ownerOf), await withUndeclared(packages, ownerOf, suite));
  const reached = [...suite.files].filter((file) => ownerOf(file) === '' || affected.has(ownerOf(file)));
  const only = [...new Set([...reached, ...pathsOf(test)])].sort();
  if (only.length === 0 || suite.leavesOut(only).length === 0) return WHOLE;
  return { kind: 'packages', only, folders: [...affected].filter(Boolean).sort() };
}

/** A package can import another without saying so: by a relative path, an alias, or because it is there anyway. */
async function withUndeclared(packages: readonly Package[], ownerOf: (path: string) => string, { bench }: Suite) {
  const imported = new Map(packages.map(({ folder }) => [folder, new Set<string>()]));
  for await (const { path, bytes } of bench.tree.files()) {
    if (!bench.installation.recipe.toolchain?.sourceFiles.test(path)) continue;
    const words =
      bytes
        .toString()
        .match(IMPORTING_LINE)
        ?.join(' ')
        .match(/[\w-]+/g) ?? [];
    const known = imported.get(ownerOf(path));
    for (const word of words) known?.add(word);
  }
  return packages.map(({ folder, dependsOn }) => {
    const named = packages.filter((other) => imported.get(folder)?.has(posix.basename(other.folder)));
    return { folder, dependsOn: [...dependsOn, ...named.map((other) => other.folder)] };
  });
}

function withDependents(folders: readonly string[], packages: readonly Package[]): Set<string> {
  const affected = new Set(folders);
  // A set's iterator also visits what is added on the way.
  for (const folder of affected) {
    for (const other of packages) if (other.dependsOn.includes(folder)) affected.add(other.folder);
  }
  return affected;
}
