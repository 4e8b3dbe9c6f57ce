import { PatchPilotError } from '../../core/errors.js';

/** Lines hold bytes, one to a character, and have no `\n`. */
export interface Hunk {
  header: string;
  oldStart: number;
  oldCount: number;
  lines: string[];
}

export interface FileDiff {
  /** From `diff --git` or `---` up to the first hunk. */
  header: string[];
  hunks: Hunk[];
}

/** A file's diff, or a line of something else: a mail, or binary data. */
export type DiffPart = FileDiff | string;

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const GIT_HEADER = /^((old|new|deleted file|new file) mode|(rename|copy) (from|to)|(dis)?similarity index|index) /;
/** A changed line; not the start of the next file, nor the `-- ` above a mail's signature. */
const CHANGED_LINE = /^(\+|-(?!--( |$)|- ?$))/;
const CONTEXT_LINE = /^( |\r?$)/;
/** Context that lost its space. Below a blank line it may as well be prose, with a list. */
const UNSIGNED_LINE = /^[^-+@\r]/;
const CONTEXT_LINES = 3;

export function invalidDiff(reason: string): PatchPilotError {
  return new PatchPilotError(
    'patch_invalid',
    `The diff does not apply: ${reason}.`,
    'Make it again from the current code with `git diff --binary`, and pass it on unedited.',
  );
}

/** Finds the files and hunks, so that they can be mended. Judging them is left to git, where git does so. */
export function parseDiff(lines: readonly string[]): DiffPart[] {
  const parts: DiffPart[] = [];
  for (let at = 0; at < lines.length; ) {
    const header = lines.slice(at, endOfHeader(lines, at));
    if (header.length === 0) {
      if (lines[at]?.startsWith('--- ') && lines[at + 1]?.startsWith('+++ '))
        throw invalidDiff('a file has no @@ line with line numbers');
      parts.push(readOtherLine(lines[at++] ?? ''));
      continue;
    }
    const hunks: Hunk[] = [];
    at += header.length;
    for (let hunk = readHunk(lines, at); hunk; hunk = readHunk(lines, at)) {
      hunks.push(hunk);
      at += 1 + hunk.lines.length;
    }
    if (hunks.length > 0 && hasStrayChange(lines, at)) throw miscounted(at - 1 - (hunks.at(-1)?.lines.length ?? 0));
    parts.push({ header, hunks });
  }
  return parts;
}

function endOfHeader(lines: readonly string[], start: number): number {
  const starts = (at: number, prefix: string) => lines[at]?.startsWith(prefix) ?? false;
  const namesFiles = (at: number) => starts(at, '--- ') && starts(at + 1, '+++ ');
  if (!starts(start, 'diff --git ')) return namesFiles(start) && starts(start + 2, '@@ ') ? start + 2 : start;
  let end = start + 1;
  while (GIT_HEADER.test(lines[end] ?? '')) end++;
  return namesFiles(end) ? end + 2 : end;
}

/** Git would drop the changes that a hunk's header leaves uncounted, without a word. */
function hasStrayChange(lines: readonly string[], afterHunk: number): boolean {
  return [CONTEXT_LINE, UNSIGNED_LINE].some((between) => {
    let at = afterHunk;
    while (at < lines.length && between.test(lines[at] ?? '')) at++;
    return CHANGED_LINE.test(lines[at] ?? '');
  });
}

function readOtherLine(line: string): string {
  if (line.startsWith('@@')) throw invalidDiff('an @@ line has no line numbers, or no file above it');
  // In a plain diff git would pass over this line, and apply only the rest.
  if (/^Binary files? .+ (differ|changed)$/.test(line)) throw invalidDiff('it names a binary file without its data');
  return line;
}

function readHunk(lines: readonly string[], start: number): Hunk | null {
  const header = lines[start] ?? '';
  const [, oldStart, oldCount = '1', newCount = '1'] = HUNK_HEADER.exec(header) ?? [];
  if (oldStart === undefined) return null;

  const body: string[] = [];
  const next = () => lines[start + 1 + body.length];
  let [oldLeft, newLeft] = [Number(oldCount), Number(newCount)];
  while (oldLeft > 0 || newLeft > 0 || next()?.startsWith('\\')) {
    // Trimming a diff takes away the blank context lines at its end.
    const line = next() ?? (oldLeft === newLeft && oldLeft <= CONTEXT_LINES ? '' : undefined);
    if (line === undefined || !/^([-+ \\]|\r?$)/.test(line)) throw miscounted(start);
    if (!/^[+\\]/.test(line)) oldLeft--;
    if (!/^[-\\]/.test(line)) newLeft--;
    body.push(line);
  }
  if (oldLeft < 0 || newLeft < 0) throw miscounted(start);
  return { header, oldStart: Number(oldStart), oldCount: Number(oldCount), lines: body };
}

function miscounted(start: number): PatchPilotError {
  return invalidDiff(`the hunk at line ${start + 1} of the diff does not have as many lines as its @@ header says`);
}
