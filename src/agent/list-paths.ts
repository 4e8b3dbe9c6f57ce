import { count } from '../core/text.js';

interface Line {
  /** A file's path, or a folder's with a final slash. */
  name: string;
  /** Empty for a file. */
  inside: string[];
}

/** Lists the paths under `prefix`. Folders are opened, shallow and small ones first, while the list stays short. */
export function listPaths(paths: readonly string[], prefix = '', comfortableLines = 150): string {
  const lines = groupAt(paths, prefix);
  for (let level = [...lines]; level.length > 0; ) {
    const folders = level
      .filter(({ inside }) => inside.length > 0)
      .map((line) => ({ line, into: groupAt(line.inside, line.name) }));
    level = [];
    for (const { line, into } of folders.sort((a, b) => a.into.length - b.into.length)) {
      if (lines.length + into.length - 1 > comfortableLines) break;
      lines.splice(lines.indexOf(line), 1, ...into);
      level.push(...into);
    }
  }
  const most = 2 * comfortableLines;
  const shown = lines
    .slice(0, most)
    .map(({ name, inside }) => (inside.length > 0 ? `${name} (${count(inside.length, 'file')})` : name));
  if (lines.length > most) shown.push(`[... and ${lines.length - most} more]`);
  return shown.join('\n');
}

function groupAt(paths: readonly string[], prefix: string): Line[] {
  const lines = new Map<string, Line>();
  for (const path of paths) {
    const slash = path.indexOf('/', prefix.length);
    const name = slash === -1 ? path : path.slice(0, slash + 1);
    const line = lines.get(name) ?? { name, inside: [] };
    if (slash !== -1) line.inside.push(path);
    lines.set(name, line);
  }
  return [...lines.values()];
}
