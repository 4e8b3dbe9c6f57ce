import type { Code } from './code.js';

/** What a call does, or is to do, in the words. */
export type Outcome =
  /** As a person typed it or a terminal showed it. `isRough` marks a number that is said to be rounded. */
  | { kind: 'value'; text: string; isRough?: boolean }
  /** One side of an assertion, so known to be code. */
  | { kind: 'code'; text: string; isRough?: boolean }
  | { kind: 'raises'; error: string | null }
  | { kind: 'truthy' | 'hangs' | 'completes' };

export interface Claim {
  /** An expression. `null` where the words refer to one that stands elsewhere, and empty for one that is not shown. */
  subject: string | null;
  actual?: Outcome;
  expected?: Outcome;
}

export interface Observation extends Claim {
  subject: string;
  /** The statements that came before it, in this and earlier snippets. */
  before: readonly Statement[];
  /** The number of the block that it stands in. */
  block: number;
  /** How its value showed: through `print`, at a prompt, in words, or not at all. */
  display: 'printed' | 'echoed' | 'told' | 'none';
}

export interface Statement extends Code {
  block: number;
  /** It stands there to show a value, and matters to what follows only if it changes a variable. */
  isQuery: boolean;
}

/** What a test asserts. All its strings are code. */
export type Check =
  | { kind: 'equals'; value: string; isPrimitive: boolean }
  | { kind: 'near'; value: string; places: number }
  | { kind: 'raises'; error: string | null }
  | { kind: 'truthy' | 'completes' };

/** One name that a file takes from a module. */
export interface Import {
  local: string;
  /** `null` for the module itself, as `import x` in Python and `require` give it. */
  member: string | null;
  /** A module's name or, after a slash, a path from the root of the tree. */
  from: string;
}

/** One test, in no runner's words yet. */
export interface Example {
  imports: Import[];
  setup: string[];
  subject: string;
  check: Check;
  isAsync: boolean;
  /** The function that it is about, and the file where that is. */
  about: { name: string; path: string };
  /** A guard holds today. A guess rests only on a crash that the issue shows, and not on a wish that it states. */
  standing: 'stated' | 'guard' | 'guess';
}

export const isFailure = (outcome: Outcome | undefined) => outcome?.kind === 'raises' || outcome?.kind === 'hangs';

export function isSameOutcome(a: Outcome | undefined, b: Outcome | undefined): boolean {
  if (!a || !b) return false;
  if ('text' in a && 'text' in b) return squeeze(a.text) === squeeze(b.text);
  return a.kind === 'raises' && b.kind === 'raises' && a.error === b.error;
}

/** Equal for two spellings of one expression. */
export function squeeze(code: string): string {
  return code.replace(/(["'])((?:\\.|(?!\1).)*)\1|\s+/g, (_, quote, content) => (quote ? `"${content}"` : ''));
}
