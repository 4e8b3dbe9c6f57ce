import type { RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { reportOf } from '../core/task.js';
import { testsIn } from '../core/test-run.js';
import { holdsTests } from '../toolchains/index.js';

const MAX_FILES_READ = 300;
const MAX_PLACES = 3;

/**
 * Where a test of this file belongs, the best place first: the file itself if tests ran in it, and then those that use
 * its likeliest function most. Where the runner names the files that it ran, no others count.
 */
export async function testsFor(tree: BaseTree, { path, functions }: RankedFile, state: RunState): Promise<string[]> {
  const baseline = state.prepared?.baseline;
  const ran = baseline ? testsIn(baseline.run).flatMap(({ file }) => (tree.entries.has(file) ? file : [])) : [];
  const tests = new Set(ran.length > 0 ? ran : [...tree.entries.keys()].filter(holdsTests));
  const near = state.neighbourhoods.find((each) => each.path === path)?.tests.filter((file) => tests.has(file)) ?? [];

  const report = reportOf(state.started.task);
  const subject = functions.find(({ name }) => report.includes(name)) ?? functions[0];
  const uses = await usesOf(subject?.name, tree, [...new Set([...near, ...tests])].slice(0, MAX_FILES_READ));
  const users = [...uses].sort((a, b) => b[1] - a[1]).map(([file]) => file);
  return [...new Set([...(tests.has(path) ? [path] : []), ...users, ...near])].slice(0, MAX_PLACES);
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
