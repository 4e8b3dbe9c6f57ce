import { PatchPilotError } from '../../core/errors.js';
import { count } from '../../core/text.js';

interface Sized {
  path: string;
  size: number;
}

const LIMITS = [
  { most: 200_000, amountOf: () => 1, show: (files: number) => count(files, 'file') },
  { most: 2e9, amountOf: (file: Sized) => file.size, show: (bytes: number) => `${(bytes / 1e9).toFixed(1)} GB` },
];

/** Refuses a folder that is too large to copy, before any of it is read. */
export function checkSize(folder: string, files: readonly Sized[]): void {
  for (const { most, amountOf, show } of LIMITS) {
    const total = files.reduce((sum, file) => sum + amountOf(file), 0);
    if (total <= most) continue;
    const [name, amount] = largestPart(files, amountOf);
    throw new PatchPilotError(
      'source_failed',
      `${folder} holds ${show(total)}, and the limit is ${show(most)}. The largest part is ${name}, with ${show(amount)}.`,
      'Have git ignore what the tests do not need, or name a smaller folder.',
    );
  }
}

function largestPart(files: readonly Sized[], amountOf: (file: Sized) => number): [string, number] {
  const parts = new Map<string, number>();
  for (const file of files) {
    const name = file.path.replace(/\/.*/s, '/');
    parts.set(name, (parts.get(name) ?? 0) + amountOf(file));
  }
  return [...parts].reduce((largest, part) => (part[1] > largest[1] ? part : largest));
}
