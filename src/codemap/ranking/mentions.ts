import { posix } from 'node:path';
import { append } from '../layout.js';

/** A file that the issue points at. */
export interface Mention {
  path: string;
  /** From 0 to 1: less where several files answer to the name, or the frame is far from where the error arose. */
  strength: number;
  isFrame: boolean;
  line: number | null;
}

/** A path, and its line as Python, a compiler, a stack trace or a link to GitHub gives it. */
const PATH = /(?<![\w./\\@+-])([\w./\\@+-]{1,300}\.[A-Za-z]\w{0,7})\b(?:(?:", line |:|#L|\(| on line )(\d{1,7})\b)?/g;
const FRAME = /^\W{0,8}(at |File |from |#\d+ |\d+: )|^\s*\S+:\d+(:| \+0x|$)|\bFile "|\.py in |panicked at/;
/** Python prints the innermost frame last; the others print it first. */
const INNERMOST_LAST = /\.py$/;
const MAX_NAMESAKES = 5;

/** The files that a text names by their path, in a stack trace or elsewhere. */
export function findMentions(text: string, paths: Iterable<string>): Mention[] {
  const byName = new Map<string, string[]>();
  for (const path of paths) append(byName, posix.basename(path), path);

  const mentions = text.split('\n').flatMap((row) =>
    [...row.matchAll(PATH)].flatMap(([, written = '', line]) => {
      const parts = written.split(/[\\/]+/).filter((part) => !/^\.*$/.test(part));
      const isFrame = FRAME.test(row) && (line !== undefined || row.includes('.py in '));
      const found = closest(parts, byName.get(parts.at(-1) ?? '') ?? []);
      return found.map((path) => ({ path, strength: 1 / found.length, isFrame, line: line ? Number(line) : null }));
    }),
  );
  return [...mentions.filter(({ isFrame }) => !isFrame), ...byDepth(mentions.filter(({ isFrame }) => isFrame))];
}

/** The paths that end most like the written one. It may be from another machine, or have lost its first folders. */
function closest(written: readonly string[], namesakes: readonly string[]): string[] {
  const overlaps = namesakes.map((path) => {
    const parts = path.split('/');
    let shared = 1;
    while (shared < parts.length && parts.at(-1 - shared) === written.at(-1 - shared)) shared++;
    // Otherwise `/usr/lib/json/decoder.py` would be taken for the repository's `audio/decoder.py`.
    const isSame = shared > 1 || written.length === 1 || parts.length <= 2;
    return isSame ? shared : 0;
  });
  const most = overlaps.reduce((a, b) => Math.max(a, b), 1);
  const found = namesakes.filter((_, index) => overlaps[index] === most);
  return found.length <= MAX_NAMESAKES ? found : [];
}

function byDepth(frames: readonly Mention[]): Mention[] {
  const inward = frames.some(({ path }) => INNERMOST_LAST.test(path)) ? frames.toReversed() : frames;
  const files = [...new Set(inward.map(({ path }) => path))];
  return inward.map((frame) => ({ ...frame, strength: frame.strength / (1 + files.indexOf(frame.path)) }));
}
