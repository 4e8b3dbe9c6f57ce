/** The choice that a mistyped word most likely stands for, in any letter case; `undefined` if none is close. */
export function nearest<Choice extends string>(word: string, choices: readonly Choice[]): Choice | undefined {
  const slipsAllowed = (choice: string) => Math.max(1, Math.floor(Math.max(word.length, choice.length) / 3));
  return choices
    .filter((choice) => word.length <= 2 * choice.length)
    .map((choice) => ({ choice, slips: slipsBetween(word.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ choice, slips }) => slips <= slipsAllowed(choice))
    .sort((a, b) => a.slips - b.slips)[0]?.choice;
}

/** A slip adds, drops or changes a letter, or swaps two neighbours. */
function slipsBetween(a: string, b: string): number {
  const table: number[][] = [];
  const at = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (table[i - 1]?.[j - 1] ?? Infinity));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    table.push(row);
    for (let j = 1; j <= b.length; j++) {
      const changed = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, changed, swapped));
    }
  }
  return at(a.length, b.length);
}
