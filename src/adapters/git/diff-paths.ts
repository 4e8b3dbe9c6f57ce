import { isUtf8 } from 'node:buffer';
import { quotePath } from '../../core/diff.js';
import { ForbiddenPathError } from '../../core/forbidden-path.js';
import { isTreePath } from '../../core/paths.js';
import { invalidDiff } from './parse-diff.js';

/** From the root of the tree. They differ only where a file is renamed or copied. */
export interface Paths {
  from: string;
  to: string;
}

type Exists = (path: string) => boolean;

const NO_FILE = '/dev/null';
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const QUOTED_PAIR = new RegExp(`^(${QUOTED}) (${QUOTED})$`);
/** A name ends at a tab, or at a date whose tab a terminal turned into spaces. */
const FILE_LINE = /^(?:---|\+\+\+) (.*?)(?:\t(.*)|(?<! ) +(\d{4}-\d\d-\d\d \d\d:.*))?$/s;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/**
 * Works out which files a header means. Git strips the same number of folders from every name, so left to itself it
 * would take an unprefixed `test/new.js` for `new.js`.
 */
export function pathsIn(header: readonly string[], exists: Exists): Paths {
  const paths = movedPaths(header) ?? choosePaths(header, exists);
  const forbidden = [paths.from, paths.to].find((path) => !isTreePath(path));
  if (forbidden !== undefined) throw new ForbiddenPathError(forbidden);
  return paths;
}

/** The header with its names in git's usual form. */
export function withPaths(header: readonly string[], { from, to }: Paths): string[] {
  const [a, b] = [quotePath(`a/${from}`), quotePath(`b/${to}`)];
  return header.map((line) => {
    if (line.startsWith('diff --git ')) return `diff --git ${a} ${b}`;
    const [move, side] = /^(?:rename|copy) (from|to) /.exec(line) ?? [];
    if (move) return move + quotePath(side === 'from' ? from : to);
    const file = readFileLine(line);
    if (!file || file.name === NO_FILE) return line;
    // The date stays: `diff -N` marks a file that does not exist with the year 1970.
    return `${line.startsWith('-') ? `--- ${a}` : `+++ ${b}`}\t${file.date}`;
  });
}

/** The `rename` and `copy` lines never have prefixes. */
function movedPaths(header: readonly string[]): Paths | null {
  const [from, to] = header.flatMap((line) => /^(?:rename|copy) (?:from|to) (.+)$/s.exec(line)?.slice(1) ?? []);
  return from && to ? { from: decodeName(from), to: decodeName(to) } : null;
}

function choosePaths(header: readonly string[], exists: Exists): Paths {
  const gitLine = /^diff --git (.*)$/s.exec(header[0] ?? '')?.[1];
  const fileNames = header.flatMap((line) => readFileLine(line)?.name ?? []).filter((name) => name !== NO_FILE);
  const names = ((gitLine && splitGitLine(gitLine)) || fileNames).map(decodeName);
  const [first, second] = names;
  if (!first) throw invalidDiff(`no file name can be read from "${header[0]}"`);

  const bare = names.map(withoutFirstFolder);
  const hasGitPrefixes = first !== second && names.every((name) => /^[ab]\//.test(name));
  const [from = first, to = from] = bare;
  if (hasGitPrefixes && (gitLine || !isTreePath(from) || !isTreePath(to))) return { from, to };

  // `diff -r old new` puts folders of its own in front, and `diff x.orig x` names one file in two ways.
  const hasOtherPrefixes = second !== undefined && first !== second && from === to;
  const candidates = hasGitPrefixes
    ? shortestFirst(bare)
    : [...shortestFirst(names), ...(hasOtherPrefixes ? [to] : [])];
  const path = candidates.find(exists) ?? (hasGitPrefixes || hasOtherPrefixes ? to : (second ?? first));
  return { from: path, to: path };
}

/** Names may hold spaces, but the two are the same apart from their prefixes. */
function splitGitLine(line: string): string[] | undefined {
  const quoted = QUOTED_PAIR.exec(line);
  if (quoted) return quoted.slice(1);
  for (let space = line.indexOf(' '); space >= 0; space = line.indexOf(' ', space + 1)) {
    const [from, to] = [line.slice(0, space), line.slice(space + 1)];
    if (withoutFirstFolder(from) === withoutFirstFolder(to)) return [from, to];
  }
  return undefined;
}

function readFileLine(line: string): { name: string; date: string } | null {
  const [, name, afterTab, afterSpaces] = FILE_LINE.exec(line) ?? [];
  return name === undefined ? null : { name, date: afterTab ?? afterSpaces ?? '' };
}

function decodeName(written: string): string {
  const unquoted = /^".*"$/s.test(written)
    ? written
        .slice(1, -1)
        .replace(/\\(?:([0-3][0-7]{2})|(.))/gs, (_, octal: string | undefined, letter: string) =>
          octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
        )
    : written;
  const bytes = Buffer.from(unquoted, 'latin1');
  if (!isUtf8(bytes)) throw invalidDiff(`the file name ${bytes} is not UTF-8`);
  // `diff -r . ../copy` writes `./x`, and `git diff --no-index ./x ./y` writes `a/./x`.
  return bytes.toString().replace(/(?<=^|\/)\.\//g, '');
}

const withoutFirstFolder = (name: string) => name.slice(name.indexOf('/') + 1);
const shortestFirst = (names: readonly string[]) => names.toSorted((a, b) => a.length - b.length);
