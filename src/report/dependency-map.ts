import { fullName, type Neighbourhood, type RankedFile } from '../core/code-map.js';
import type { RunState } from '../core/run-state.js';
import { blocks, bullets, code, prose } from './markdown.js';

/** The files that a run considered, why, and what surrounds each on the base. */
export function dependencyMap({ started, ranking, neighbourhoods, candidates }: RunState): string {
  const given = started.task.givenPatch?.patch;
  if (given) {
    const introduction = 'A given patch is proved without a map. It changes these files:';
    return `${blocks('# Dependency map', introduction, bullets(...given.map(({ path }) => code(path))))}\n`;
  }
  const changersOf = (path: string) =>
    candidates.filter(({ patch }) => patch.some((change) => change.path === path)).map(({ number }) => number);
  const sections = neighbourhoods.map((neighbourhood) => {
    const { path } = neighbourhood;
    const rank = ranking?.findIndex((file) => file.path === path) ?? -1;
    const changers = changersOf(path);
    return blocks(
      `## ${rank < 0 ? '' : `${rank + 1}. `}${code(path)}`,
      bullets(
        changers.length > 0 && `Changed by candidate ${changers.join(', ')}`,
        ...describeRank(ranking?.[rank]),
        ...describeNeighbours(neighbourhood),
      ),
    );
  });
  const introduction =
    sections.length > 0
      ? 'The files that were considered: those ranked for the issue, numbered, and those that a candidate changed. Imports are those of the base.'
      : 'No file was considered.';
  return `${blocks('# Dependency map', introduction, ...sections)}\n`;
}

function describeRank(file: RankedFile | undefined): string[] {
  if (!file) return [];
  const functions = file.functions.map(
    (each) => `\n  - ${code(fullName(each))}, lines ${each.line} to ${each.endLine}: ${prose(each.why)}`,
  );
  return [
    `Score ${file.score.toFixed(2)}: ${prose(file.why)}`,
    functions.length > 0 ? `Likely functions:${functions.join('')}` : '',
  ];
}

function describeNeighbours({ imports, importCount, importedBy, importerCount, tests }: Neighbourhood): string[] {
  const list = (title: string, paths: readonly string[], total: number) => {
    const rest = total > paths.length ? ` and ${total - paths.length} more` : '';
    return total > 0 ? `${title}: ${paths.map((path) => code(path)).join(', ')}${rest}` : '';
  };
  return [
    list('Imports', imports, importCount),
    list('Imported by', importedBy, importerCount),
    list('Nearest tests', tests, tests.length),
  ];
}
