export interface Mutant {
  line: number;
  from: string;
  to: string;
  bytes: Buffer;
}

export async function mutantsOf(_path: string, _bytes: Buffer, _lines: ReadonlySet<number>): Promise<Mutant[]> {
  return [];
}
