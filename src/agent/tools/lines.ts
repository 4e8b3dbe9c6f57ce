import { structuredPatch } from 'diff';
import { encodingOf } from '../../core/edit-file.js';

const MAX_LINE_LENGTH = 1000;
const CONTEXT_LINES = 3;

/** Numbers lines from `first`, as `12|text`. */
export function numbered(lines: readonly string[], first: number): string[] {
  return lines.map(
    (line, index) =>
      `${first + index}|${line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}[... cut]` : line}`,
  );
}

export function linesOf(bytes: Buffer): string[] {
  const text = bytes.toString(encodingOf(bytes)).replace(/^\ufeff/, '');
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** As many whole lines as fit. */
export function firstLines(lines: readonly string[], maxLength: number): string[] {
  let length = 0;
  return lines.filter((line) => {
    length += line.length + 1;
    return length <= maxLength;
  });
}

/** The lines of `after` that differ from `before`, with those around them. */
export function changedLines(before: Buffer, after: Buffer): string[] {
  const lines = linesOf(after);
  const joined = (some: string[]) => some.map((line) => `${line}\n`).join('');
  const { hunks } = structuredPatch('', '', joined(linesOf(before)), joined(lines), '', '', { context: CONTEXT_LINES });
  return hunks.flatMap(({ newStart, newLines }, index) => [
    ...(index > 0 ? ['--'] : []),
    ...numbered(lines.slice(newStart - 1, newStart - 1 + newLines), newStart),
  ]);
}
