export function undoUnfinishedWrites(_folder: string): string[] {
  return [];
}
