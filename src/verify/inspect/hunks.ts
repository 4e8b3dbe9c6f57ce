import type { Patch } from '../../core/patch.js';

export interface Hunk {
  path: string;
  line: number;
  addedLines: number[];
  kind: 'code' | 'prose' | 'debug' | 'format' | 'scratch';
}

export async function hunksOf(_source: Patch): Promise<Hunk[]> {
  return [];
}

export function withoutHunks(source: Patch, _hunks: readonly Hunk[]): Patch {
  return source;
}
