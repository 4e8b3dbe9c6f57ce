import { posix } from 'node:path';
import type { CodeSymbol } from '../core/code-map.js';

/** Where each kind of manifest gives the name under which its folder is imported. */
const PACKAGE_NAMES = {
  'package.json': (text: string): unknown => JSON.parse(text).name,
  'go.mod': (text: string) => /^module[ \t]+"?([^\s"]+)/m.exec(text)?.[1],
  'Cargo.toml': (text: string) => /^name *= *["']([^"']+)/m.exec(text.split('[package]')[1] ?? '')?.[1],
};
type Manifest = keyof typeof PACKAGE_NAMES;

export const isManifest = (path: string) => Object.hasOwn(PACKAGE_NAMES, posix.basename(path));

/** Finds a repository's files in the ways that imports name them. A search gives a list of one file, or of none. */
export class Layout {
  private readonly byEnding = new Map<string, string[]>();
  private readonly byFolder = new Map<string, string[]>();
  private readonly packages = new Map<string, string>();

  constructor(private readonly files: ReadonlyMap<string, { symbols: readonly CodeSymbol[] }>) {
    for (const path of files.keys()) {
      for (const { index } of path.matchAll(/(?<=^|\/)/g)) append(this.byEnding, path.slice(index), path);
      append(this.byFolder, posix.dirname(path), path);
    }
  }

  addManifest(path: string, text: string): void {
    const manifest = posix.basename(path) as Manifest;
    try {
      const name = PACKAGE_NAMES[manifest](text);
      if (typeof name === 'string') this.packages.set(`${manifest} ${name}`, posix.dirname(path));
    } catch {
      // A broken manifest names no package.
    }
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  first(paths: readonly string[]): string[] {
    const found = paths.find((path) => this.has(path));
    return found ? [found] : [];
  }

  /** Tries each ending in turn. Of several files, it takes the nearest to `from`. `isRoot` judges what precedes. */
  endingIn(endings: readonly string[], from: string, isRoot = (_folder: string) => true): string[] {
    for (const ending of endings) {
      const found = this.byEnding.get(ending)?.filter((path) => isRoot(path.slice(0, -ending.length)));
      if (found?.length) return [found.reduce((a, b) => (distance(b, from) < distance(a, from) ? b : a))];
    }
    return [];
  }

  inFolder(folder: string): readonly string[] {
    return this.byFolder.get(folder) ?? [];
  }

  /** The repository's own package with which a name begins, and the rest of the name. */
  packageOf(manifest: Manifest, name: string): { folder: string; rest: string } | undefined {
    for (let end = name.length; end > 0; end = name.lastIndexOf('/', end - 1)) {
      const folder = this.packages.get(`${manifest} ${name.slice(0, end)}`);
      if (folder) return { folder, rest: name.slice(end + 1) };
    }
    return undefined;
  }

  topLevelNames(path: string): string[] {
    return this.files.get(path)?.symbols.flatMap(({ name, parent }) => (parent ? [] : name)) ?? [];
  }
}

/** How many steps lead from one file's folder to the other's. */
export function distance(a: string, b: string): number {
  const [these, those] = [a.split('/').slice(0, -1), b.split('/').slice(0, -1)];
  let shared = 0;
  while (shared < these.length && these[shared] === those[shared]) shared++;
  return these.length + those.length - 2 * shared;
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
