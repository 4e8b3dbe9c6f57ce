import type { Example, Import } from '../example.js';
import type { TestFile } from '../repository.js';
import type { Habits } from './layout.js';

/** Where the tests go, and what they take after. */
export interface Site {
  path: string;
  /** The file that they are added to or stand beside. `null` in a repository with no tests. */
  neighbour: TestFile | null;
  habits: Habits;
  /** The test command and the manifest, in which the runner is named. */
  tooling: string;
}

export interface Writer {
  habits: Habits;
  /** What stands between two parts of a file. */
  gap: string;
  /** The tests, with the imports that the runner needs. Nothing if this runner cannot say one of them. */
  tests(examples: Example[], site: Site): { code: string; imports: Import[] } | undefined;
  imports(imports: Import[], site: Site): string[];
}

/** Numbers a name that is taken. */
export function freeName(name: (suffix: string) => string, isTaken: (name: string) => boolean, joint = '_'): string {
  for (let number = 1; ; number++) {
    const candidate = name(number === 1 ? '' : `${joint}${number}`);
    if (!isTaken(candidate)) return candidate;
  }
}

export function byModule(imports: Import[]): Map<string, Import[]> {
  return new Map(imports.map(({ from }) => [from, imports.filter((some) => some.from === from)]));
}
