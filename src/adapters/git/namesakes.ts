import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';

/** The paths that differ only in case and lead to one file, as they do on macOS and Windows. */
export function namesakesAmong(root: string, paths: readonly string[]): string[] {
  const firstOf = new Map<string, string>();
  const namesakes = new Set<string>();
  for (const path of paths) {
    const first = firstOf.get(path.toLowerCase());
    if (first === undefined) firstOf.set(path.toLowerCase(), path);
    else if (isOneFile(join(root, first), join(root, path))) namesakes.add(first).add(path);
  }
  return [...namesakes];
}

function isOneFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => existsSync(path) && lstatSync(path, { bigint: true }).ino);
  return a !== false && a === b;
}
