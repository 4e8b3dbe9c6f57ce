import { diffArrays } from 'diff';
import { closes, isBalanced, opens, spell, type Token } from './tokens.js';

/** More than any slip of one class takes. Unlike a timeout, it gives the same answer on every machine. */
const MAX_CHANGED_LINES = 60;

/** Neighbouring lines of the old file, and those that stand in their place. Either may be empty. */
export interface Hunk {
  old: Token[];
  now: Token[];
}

/** A hunk narrowed to the tokens that differ, between those that its two sides share. */
export interface Edit extends Hunk {
  lead: Token[];
  removed: Token[];
  added: Token[];
  tail: Token[];
}

/** `null` if too much has changed. Lines that were only laid out anew are no hunk. */
export function hunksBetween(before: readonly Token[], after: readonly Token[]): Hunk[] | null {
  const parts = diffArrays(linesOf(before), linesOf(after), {
    comparator: (a, b) => a.length === b.length && a.every(({ text }, index) => text === b[index]?.text),
    maxEditLength: MAX_CHANGED_LINES,
  });
  if (!parts) return null;
  const hunks: Hunk[] = [];
  let open: Hunk = { old: [], now: [] };
  for (const { added, removed, value } of parts) {
    if (added) open.now = value.flat();
    else if (removed) open.old = value.flat();
    else {
      hunks.push(open);
      open = { old: [], now: [] };
    }
  }
  return [...hunks, open].filter(({ old, now }) => spell(old) !== spell(now));
}

export function linesOf(tokens: readonly Token[]): Token[][] {
  const lines: Token[][] = [];
  for (const token of tokens) {
    const last = lines.at(-1);
    if (last?.[0]?.line === token.line) last.push(token);
    else lines.push([token]);
  }
  return lines;
}

/** Each way to read the hunk as one edit: from `a` to `a + a`, either `a +` or `+ a` was put in. */
export function readingsOf({ old, now }: Hunk): Edit[] {
  const shortest = Math.min(old.length, now.length);
  const [start, end] = [sharedLength(old, now), sharedLength(old.toReversed(), now.toReversed())];
  const overlap = Math.max(0, start + end - shortest);
  return Array.from({ length: overlap + 1 }, (_, shift) => {
    const [from, kept] = [start - shift, end - overlap + shift];
    const [removed, added] = [old.slice(from, old.length - kept), now.slice(from, now.length - kept)];
    return { old, now, lead: old.slice(0, from), removed, added, tail: old.slice(old.length - kept) };
  });
}

function sharedLength(a: readonly Token[], b: readonly Token[]): number {
  const index = a.findIndex(({ text }, at) => text !== b[at]?.text);
  return index < 0 ? a.length : index;
}

/** The innermost brackets around an edit: what comes before them, and the whole of their content on each side. */
export function bracketsAround({ lead, removed, added, tail }: Edit) {
  const start = lead.findLastIndex((token, index) => opens(token) && isBalanced(lead.slice(index + 1)));
  const end = tail.findIndex((token, index) => closes(token) && isBalanced(tail.slice(0, index)));
  if (start < 0 || end < 0 || !isBalanced(removed) || !isBalanced(added)) return undefined;
  const contents = [removed, added].map((middle) => [...lead.slice(start + 1), ...middle, ...tail.slice(0, end)]);
  return { bracket: lead[start]?.text, owner: lead[start - 1], contents };
}
