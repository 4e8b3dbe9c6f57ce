import type { Edit, Source } from '../edits.js';
import type { Rig } from './rig.js';

/** `undecided`: this screen cannot try the edit, and a slower one must. */
export type Outcome = 'passed' | 'failed' | 'hung' | 'undecided';

/** The lines that one test, or one program of tests, ran. */
export interface Trace {
  hasFailed: boolean;
  lines: ReadonlyMap<string, ReadonlySet<number>>;
}

/** A way to try edits against the tests. */
export interface Screen {
  /** The most edits that it takes at once. */
  batchSize: number;
  /** How many more edits are worth trying after one has passed, to see whether it has rivals. */
  lookahead: number;
  /**
   * Leaves out the edits that it did not get to.
   * @param patience multiplies the time after which a test is taken to hang
   */
  run(edits: readonly Edit[], patience: number): Promise<Map<Edit, Outcome>>;
}

/** Sees what the tests run, and with that, whether edits can be tried faster than by the test command. */
export type Survey = (rig: Rig, sources: readonly Source[]) => Promise<{ traces: Trace[]; screen?: Screen }>;

/** An edit as the probes take it: in bytes, with one character of `to` for each. */
export function inBytes({ source: { path, text, encoding }, start, end, to }: Edit) {
  const offset = (index: number) => Buffer.byteLength(text.slice(0, index), encoding);
  return { path, start: offset(start), end: offset(end), to: Buffer.from(to, encoding).toString('latin1') };
}

/** Reads lines such as `12 failed`. */
export function outcomesIn(text: string, edits: readonly Edit[]): Map<Edit, Outcome> {
  const outcomes = new Map<Edit, Outcome>();
  for (const [, index, outcome] of text.matchAll(/^(\d+) (passed|failed|hung|undecided)$/gm)) {
    const edit = edits[Number(index)];
    if (edit) outcomes.set(edit, outcome as Outcome);
  }
  return outcomes;
}

export const allAre = (outcome: Outcome, edits: readonly Edit[]) =>
  new Map<Edit, Outcome>(edits.map((edit) => [edit, outcome]));
