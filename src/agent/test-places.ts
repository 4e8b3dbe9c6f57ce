import type { RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { testsIn } from '../core/test-run.js';

const MAX_FILES_READ = 300;
const MAX_PLACES = 3;

/**
 * Where a test of this file belongs, the best place first. The files whose tests really ran count, a source file with
 * tests inside it too: first those near the file that use its likeliest function, then any that do.
 */
export async function testsFor(tree: BaseTree, { path, functions }: RankedFile, state: RunState): Promise<string[]> {
  const near = state.neighbourhoods.find((each) => each.path === path)?.tests ?? [];
  const baseline = state.prepared?.baseline;
  const ran = new Set(
    baseline ? testsIn(baseline.run).flatMap(({ file }) => (tree.entries.has(file) ? file : [])) : [],
  );
  if (ran.size === 0) return near;

  const nearest = [path, ...near].filter((file) => ran.has(file));
  const uses = await usesOf(functions[0]?.name, tree, [...new Set([...nearest, ...ran])].slice(0, MAX_FILES_READ));
  const users = [...uses].sort((a, b) => b[1] - a[1]).map(([file]) => file);
  return [...new Set([...nearest.filter((file) => uses.has(file)), ...users, ...nearest])].slice(0, MAX_PLACES);
}

async function usesOf(name: string | undefined, tree: BaseTree, paths: string[]): Promise<Map<string, number>> {
  const uses = new Map<string, number>();
  if (!name) return uses;
  for await (const { path, bytes } of tree.files(paths)) {
    const times = bytes.toString().split(name).length - 1;
    if (times > 0) uses.set(path, times);
  }
  return uses;
}
