import { type Patch, pathsOf } from '../../core/patch.js';
import type { RunState } from '../../core/run-state.js';
import { splitSides } from '../../verify/sides.js';
import type { RunView } from '../contract/run-view.js';

const MAX_CENTRES = 6;
const MAX_SUSPECTS = 3;
/** On each side of a file. */
const MAX_NEIGHBOURS = 6;

type CodeMap = RunView['map'];

/** What surrounds the files that the patch changes; before there is one, those that the issue points at. */
export function mapAround({ ranking, neighbourhoods }: RunState, patch: Patch): CodeMap {
  const changed = pathsOf(splitSides(patch).source);
  const suspected = (ranking ?? []).slice(0, MAX_SUSPECTS).map(({ path }) => path);
  const centres = changed.length > 0 ? changed.slice(0, MAX_CENTRES) : suspected;
  const edges = centres.flatMap((centre): CodeMap['edges'] => {
    const { imports = [], importedBy = [], tests = [] } = neighbourhoods.findLast(({ path }) => path === centre) ?? {};
    const importers = importedBy.filter((path) => !tests.includes(path));
    return [
      ...imports.slice(0, MAX_NEIGHBOURS).map((to) => ({ from: centre, to, kind: 'imports' as const })),
      ...importers.slice(0, MAX_NEIGHBOURS).map((from) => ({ from, to: centre, kind: 'imports' as const })),
      ...tests.slice(0, MAX_NEIGHBOURS).map((from) => ({ from, to: centre, kind: 'tests' as const })),
    ];
  });

  function roleOf(path: string): CodeMap['files'][number]['role'] {
    if (changed.includes(path)) return 'changed';
    if (edges.some(({ from, kind }) => from === path && kind === 'tests')) return 'test';
    return suspected.includes(path) ? 'suspected' : 'neighbour';
  }
  const paths = new Set([...centres, ...edges.flatMap(({ from, to }) => [from, to])]);
  return {
    files: [...paths].map((path) => ({
      path,
      role: roleOf(path),
      why: ranking?.find((file) => file.path === path)?.why ?? null,
    })),
    edges: [...new Map(edges.map((edge) => [`${edge.from}\0${edge.to}`, edge])).values()],
  };
}
