import { diffArrays } from 'diff';

export type Replacement = { kind: 'replaced'; text: string } | { kind: 'refused'; reason: string };

/** With `lines`, the old text never matches only a part of a line. */
export type Unit = 'characters' | 'lines';

interface Match {
  start: number;
  end: number;
}

const LINE_END = /\r?\n/;
const BYTE_ORDER_MARK = /^\ufeff/;
const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? '';
const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;
const refuse = (reason: string): Replacement => ({ kind: 'refused', reason });

/**
 * Replaces the one place where `oldText` stands. Line ends never matter, and indentation only where it tells two
 * places apart. New lines take the file's line ends and indentation; every other character stays as it was.
 */
export function replaceText(text: string, oldText: string, newText: string, unit: Unit = 'characters'): Replacement {
  if (BYTE_ORDER_MARK.test(text)) {
    const unmarked = (some: string) => some.replace(BYTE_ORDER_MARK, '');
    const result = replaceText(unmarked(text), unmarked(oldText), unmarked(newText), unit);
    return result.kind === 'replaced' ? { ...result, text: `\ufeff${result.text}` } : result;
  }
  const [oldLines, newLines] = [oldText.split(LINE_END), newText.split(LINE_END)];
  if (oldText === '') return refuse('The old text is empty, so it marks no place. Quote the lines to replace.');
  if (oldLines.join('\n') === newLines.join('\n')) return refuse('The old and the new text are the same.');

  const quotesLineEnd = oldText.endsWith('\n');
  const exact = exactMatches(text, oldLines, unit);
  if (exact.length > 0 && !isWrittenAtMargin(text, exact, oldLines, newLines)) {
    // A deleted line takes its indentation along, which would otherwise be added to that of the next.
    const withIndent = ({ start, end }: Match) => ({ start: start - indentBefore(text, start), end });
    return replaceOnly(text, quotesLineEnd && newText === '' ? exact.map(withIndent) : exact, oldLines, newLines);
  }

  // Loose matches are whole lines without the last line end, so that a missing final newline stays missing.
  if (quotesLineEnd) {
    oldLines.pop();
    if (newLines.at(-1) === '') newLines.pop();
  }
  return replaceOnly(text, oldText.trim() ? looseMatches(text, oldLines) : [], oldLines, newLines);
}

/** One whole line is quoted without its indentation, and again so further down: the new text lacks it too. */
function isWrittenAtMargin(text: string, [match, second]: Match[], oldLines: string[], newLines: string[]): boolean {
  const [line = '', ...rest] = oldLines;
  if (!match || second || rest.length > 1 || rest[0] || newLines.indexOf(line) < 1) return false;
  const endsItsLine = /^[ \t]*(\r?\n|$)/.test(text.slice(match.start + line.length));
  return endsItsLine && indentBefore(text, match.start) > 0;
}

/** How many characters stand before this offset in its line, if they are only indentation; otherwise 0. */
function indentBefore(text: string, offset: number): number {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' ? offset - start : 0;
}

function replaceOnly(text: string, matches: Match[], oldLines: string[], newLines: string[]): Replacement {
  const [match, second] = matches;
  if (!match) return refuse(`The old text is not in the file.${nearestHint(text, oldLines)}`);
  if (second) {
    const lines = matches.slice(0, 10).map(({ start }) => lineAt(text, start));
    return refuse(`The old text stands at lines ${lines.join(', ')}. Quote more of the lines around the one you mean.`);
  }
  const lastEnd = /^\r?\n/.exec(text.slice(match.end))?.[0] ?? '';
  const end = match.end + lastEnd.length;
  const usualEnd = LINE_END.exec(text.slice(match.start))?.[0] ?? LINE_END.exec(text)?.[0] ?? '\n';
  const pieces = rewrite(text.slice(match.start, end), oldLines, newLines, usualEnd);
  const replaced = text.slice(0, match.start) + (lastEnd ? pieces : pieces.slice(0, -1)).join('') + text.slice(end);
  if (replaced === text) return refuse('The file already reads like the new text.');
  return { kind: 'replaced', text: replaced };
}

function exactMatches(text: string, oldLines: string[], unit: Unit): Match[] {
  const [plain, wanted] = [text.replaceAll('\r\n', '\n'), oldLines.join('\n')];
  // Where each CRLF stands in `plain`: every one before an offset moves it by one.
  const dropped = [...text.matchAll(/\r\n/g)].map(({ index }, earlier) => index - earlier);
  const offsetOf = (at: number) => at + dropped.findLastIndex((position) => position < at) + 1;
  const matches: Match[] = [];
  for (let at = plain.indexOf(wanted); at !== -1 && matches.length < 10; at = plain.indexOf(wanted, at + 1)) {
    // Matching only part of the indentation would leave the other new lines too shallow.
    const startsInsideIndent = /^[ \t]/.test(wanted) && indentBefore(plain, at) > 0;
    const fits = unit === 'lines' ? at === 0 || plain[at - 1] === '\n' : !startsInsideIndent;
    if (fits) matches.push({ start: offsetOf(at), end: offsetOf(at + wanted.length) });
  }
  return matches;
}

function looseMatches(text: string, oldLines: string[]): Match[] {
  const wanted = oldLines.map((line) => line.trim());
  let next = 0;
  const lines = text.split('\n').map((line) => {
    const start = next;
    next += line.length + 1;
    return { trimmed: line.trim(), start, end: next - (line.endsWith('\r') ? 2 : 1) };
  });
  return lines.flatMap(({ start }, index) => {
    const last = lines[index + wanted.length - 1];
    return last && wanted.every((line, k) => lines[index + k]?.trimmed === line) ? [{ start, end: last.end }] : [];
  });
}

/**
 * Each new line, followed by its line end. Lines that the old and new text share keep the file's own bytes, so the
 * diff is no larger than the edit; the others end as the line that they replace or follow.
 */
function rewrite(found: string, oldLines: string[], newLines: string[], usualEnd: string): string[] {
  const foundLines = found.split(LINE_END);
  const foundEnds = found.match(/\r?\n/g) ?? [];
  const reindent = reindenter(oldLines, foundLines);
  const pieces: string[] = [];
  let index = 0;
  for (const { added, removed, value } of diffArrays(oldLines, newLines)) {
    for (const line of value) {
      if (added) pieces.push(reindent(line, pieces.length === 0), foundEnds[index - 1] ?? usualEnd);
      else if (!removed) pieces.push(foundLines[index] ?? '', foundEnds[index] ?? usualEnd);
      if (!added) index++;
    }
  }
  return pieces;
}

/** Learns from the matched lines how the quoted indentation maps to the file's. */
function reindenter(oldLines: string[], foundLines: string[]): (line: string, isFirst: boolean) => string {
  const pairs = oldLines.flatMap((line, k) =>
    line.trim() ? [{ quoted: indentOf(line), real: indentOf(foundLines[k] ?? '') }] : [],
  );
  const [first, ...others] = pairs;
  const agree = (some: typeof pairs) => some.every(({ quoted, real }) => quoted === real);
  if (!first || agree(pairs)) return (line) => line;
  // A quote often starts at its first word, and is exact from there on.
  if (first.quoted === '' && others.some(({ real }) => real.startsWith(first.real)) && agree(others)) {
    return (line, isFirst) => (isFirst && /^\S/.test(line) ? first.real + line : line);
  }

  // Spaces after tabs align a line, and say nothing about its depth.
  const levels = pairs.filter(({ real }) => !real.includes('\t ')).sort((a, b) => a.quoted.length - b.quoted.length);
  const [shallowest = first, deepest = first] = [levels[0], levels.at(-1)];
  const unit = deepest.real[0] ?? ' ';
  const quotedSpan = deepest.quoted.length - shallowest.quoted.length;
  const scale =
    quotedSpan > 0 ? (deepest.real.length - shallowest.real.length) / quotedSpan : guessScale(deepest, unit);
  return (line) => {
    if (!line.trim()) return line;
    const indent = indentOf(line);
    const width = Math.max(0, shallowest.real.length + (indent.length - shallowest.quoted.length) * scale);
    const alignment = ' '.repeat(Math.round(Math.abs((width % 1) / scale)) || 0);
    const real = pairs.find(({ quoted }) => quoted === indent)?.real ?? unit.repeat(width) + alignment;
    return real + line.slice(indent.length);
  };
}

/** With one depth to go by: how many of the file's indentation characters stand for one quoted character. */
function guessScale({ quoted, real }: { quoted: string; real: string }, unit: string): number {
  if (quoted === '' || real === '') return unit === '\t' ? 1 / 4 : 1;
  return quoted[0] === unit ? 1 : real.length / quoted.length;
}

function nearestHint(text: string, oldLines: string[]): string {
  const lines = text.split('\n').map((line) => line.trim());
  const wanted = oldLines.map((line) => line.trim());
  const agreement = lines.map((_, start) => wanted.filter((line, k) => line && lines[start + k] === line).length);
  const start = agreement.reduce((best, score, index) => (score > (agreement[best] ?? 0) ? index : best), 0);
  if (!agreement[start]) return '';
  const differing = start + wanted.findIndex((line, k) => lines[start + k] !== line);
  return ` The closest place starts at line ${start + 1}, but line ${differing + 1} reads: ${lines[differing] ?? ''}`;
}
