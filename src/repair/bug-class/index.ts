import type { BugClass } from '../../core/bug-class.js';
import type { Patch } from '../../core/patch.js';
import { type Hunk, hunksBetween, linesOf, readingsOf } from './edits.js';
import { RULES } from './rules.js';
import { spell, tokensOf } from './tokens.js';

/** Beyond these, a change is a rewrite. */
const MAX_FILES = 10;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_HUNK_TOKENS = 300;

const PROSE = /\.(md|markdown|rst|txt|adoc)$|(^|\/)(CHANGELOG|CHANGES|NEWS|HISTORY|AUTHORS)$/i;
const IMPORT = /^(import|from \S.* import|# ?include|use|using|require|require_relative) (?![(=.])|= require \(/;

/** The class of a fix, by the shape of its source side alone. A fix that mends slips of several classes is `other`. */
export async function classifyFix(source: Patch): Promise<BugClass> {
  const files = source.filter(({ path }) => !PROSE.test(path));
  if (files.length > MAX_FILES) return 'other';
  const classes = new Set<BugClass>();
  for (const { path, before, after } of files) {
    if (!before || !after || Math.max(before.bytes.length, after.bytes.length) > MAX_FILE_BYTES) return 'other';
    const hunks = hunksBetween(await tokensOf(path, before.bytes), await tokensOf(path, after.bytes));
    if (!hunks) return 'other';
    for (const hunk of hunks) if (!isIncidental(hunk)) classes.add(classifyHunk(hunk));
  }
  const [only = 'other', ...more] = classes;
  return more.length === 0 ? only : 'other';
}

/** What a fix brings along: an import, a docstring, or the brace that closes a new block. */
function isIncidental({ old, now }: Hunk): boolean {
  return [...linesOf(old), ...linesOf(now)].every(
    (line) => IMPORT.test(spell(line)) || /^([{}]|end|r?("""|''').*)$/s.test(spell(line)),
  );
}

function classifyHunk(hunk: Hunk): BugClass {
  if (hunk.old.length + hunk.now.length > MAX_HUNK_TOKENS) return 'other';
  const readings = readingsOf(hunk);
  return RULES.find(([, holds]) => readings.some(holds))?.[0] ?? classifyLineByLine(hunk);
}

/** The same slip may have been made on neighbouring lines. */
function classifyLineByLine({ old, now }: Hunk): BugClass {
  const [before, after] = [linesOf(old), linesOf(now)];
  if (before.length < 2 || before.length !== after.length) return 'other';
  const [first = 'other', ...rest] = before.map((line, at) => classifyHunk({ old: line, now: after[at] ?? [] }));
  return rest.every((each) => each === first) ? first : 'other';
}
