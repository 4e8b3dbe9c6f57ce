import { shellQuote } from '../core/text.js';

/** A command for one folder of the tree; empty for the root. */
export interface Step {
  folder: string;
  command: string;
}

/** One command that takes every step, even after one has failed, and then fails if any did. */
export function inFolders(steps: readonly Step[]): string {
  const commands = steps.map(({ folder, command }) =>
    folder ? `(cd ${shellQuote(`./${folder}`)} && ${command})` : command,
  );
  if (commands.length <= 1) return commands[0] ?? 'true';
  return ['failed=0', ...commands.map((command) => `${command} || failed=1`), '[ $failed = 0 ]'].join('; ');
}

/** Empty for a file at the root. */
export function folderOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

/** The innermost of these parts of a tree that holds the path. */
export function ownerOf<Part extends { folder: string }>(path: string, parts: readonly Part[]): Part | undefined {
  const holders = parts.filter(({ folder }) => folder === '' || path.startsWith(`${folder}/`));
  return holders.sort((a, b) => b.folder.length - a.folder.length)[0];
}
