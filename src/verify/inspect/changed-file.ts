import type { Patch } from '../../core/patch.js';
import { oneLine, printable } from '../../core/text.js';
import type { SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { parseInspectable } from './inspectable.js';
import { lineChanges, lineNumbers, linesOf } from './line-changes.js';

const MAX_QUOTE_LENGTH = 100;

/** A file that a patch adds or edits. It has syntax trees only if its language is known. */
export interface ChangedFile {
  path: string;
  isNew: boolean;
  bytes: Buffer;
  addedLines: ReadonlySet<number>;
  before: ParsedFile | undefined;
  after: ParsedFile | undefined;
}

export async function changedFiles(patch: Patch): Promise<ChangedFile[]> {
  const files: ChangedFile[] = [];
  for (const { path, before, after } of patch) {
    // What a patch only moves, it does not add.
    if (
      !after ||
      (!before &&
        after.bytes.length > 0 &&
        patch.some((other) => !other.after && other.before?.bytes.equals(after.bytes)))
    )
      continue;
    const changes = lineChanges(linesOf(before?.bytes), linesOf(after.bytes));
    files.push({
      path,
      isNew: !before,
      bytes: after.bytes,
      addedLines: new Set(changes.flatMap(({ added }) => lineNumbers(added))),
      before: before ? await parseInspectable(path, before.bytes) : undefined,
      after: await parseInspectable(path, after.bytes),
    });
  }
  return files;
}

/** Whether the patch adds any line of the node. */
export function isTouched({ addedLines }: ChangedFile, { line, endLine }: SyntaxNode): boolean {
  for (let each = line; each <= endLine; each++) if (addedLines.has(each)) return true;
  return false;
}

/** One sentence: where, what the code there does, and the code. */
export function accuse(path: string, { line, text }: { line: number; text: string }, deed: string): string {
  return `${oneLine(printable(path), 200)}:${line} ${deed}: \`${oneLine(printable(text), MAX_QUOTE_LENGTH).replaceAll('`', "'")}\`.`;
}
