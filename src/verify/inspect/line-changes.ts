import { diffArrays } from 'diff';

/** Lines `start` up to `end`, counted from 0. */
export interface Range {
  start: number;
  end: number;
}

/** Lines of the old file, and the lines of the new one that stand in their place. Either may be empty. */
export interface LineChange {
  removed: Range;
  added: Range;
}

/** With their ends, one byte to a character, so that every encoding survives. */
export function linesOf(bytes: Buffer | undefined): string[] {
  return bytes?.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** As people count them, from 1. */
export function lineNumbers({ start, end }: Range): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index + 1);
}

export function lineChanges(old: string[], now: string[]): LineChange[] {
  // A cap on edits, unlike a timeout, gives the same answer on every machine.
  const maxEditLength = Math.min(2_000, Math.ceil(1e8 / (old.length + now.length)));
  const parts = old.length > 0 ? diffArrays(old, now, { maxEditLength }) : undefined;
  if (!parts) return [{ removed: { start: 0, end: old.length }, added: { start: 0, end: now.length } }];

  const changes: LineChange[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of parts) {
    const last = changes.at(-1);
    const goesOn = last?.removed.end === oldAt && last.added.end === newAt;
    const change = goesOn ? last : { removed: { start: oldAt, end: oldAt }, added: { start: newAt, end: newAt } };
    if (!added) oldAt += count;
    if (!removed) newAt += count;
    if (!added && !removed) continue;
    change.removed.end = oldAt;
    change.added.end = newAt;
    if (!goesOn) changes.push(change);
  }
  return changes;
}
