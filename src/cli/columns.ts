/** One long cell must not push every row to the right. */
const MAX_WIDTH = 50;

/** Rows as lines, with their cells aligned. */
export function columns(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  const padded = (cell: string, index: number) => cell.padEnd(Math.min(widths[index] ?? 0, MAX_WIDTH));
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
