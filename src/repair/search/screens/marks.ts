import type { FileChange } from '../../../core/patch.js';
import { ancestorsOf, nodesIn, type SyntaxNode } from '../../../syntax/node.js';
import type { TextEdit } from '../../../syntax/parse.js';
import { isBlock, isFunction } from '../../../syntax/shapes.js';
import { rewritten, type Source } from '../edits.js';
import { statementOf } from '../slips/places.js';
import type { Trace } from './screen.js';

// Coverage by marking the source itself. V8's counts are of the code that a runner has compiled, gcov needs flags that
// only the project's build could pass, and both lose everything when the failing test hangs or aborts.

export interface Marker {
  /** Goes at the top of a file. */
  preamble: string;
  call(mark: number): string;
  /** Whether such a call may stand in this function. */
  allows(fn: SyntaxNode): boolean;
}

const NEVER_RUNS = /^(comment|case_statement|preproc_|function_|generator_|type_|interface_|ERROR)/;

/** The sources with a numbered call before each statement, and a way to read the numbers that a process wrote. */
export function marked(sources: readonly Source[], marker: Marker) {
  const places: { path: string; line: number }[] = [];
  const changes = sources.map((source): FileChange => {
    const callAt = ({ line }: SyntaxNode) => marker.call(places.push({ path: source.path, line }) - 1);
    const insertions = nodesIn(source.root).flatMap((node) => {
      const isExpressionBody = node.field === 'body' && node.parent?.type === 'arrow_function' && !isBlock(node);
      if (isExpressionBody) return [insertion(node.start, `(${callAt(node)}, `), insertion(node.end, ')')];
      return isMarkable(node, marker) ? insertion(node.start, `${callAt(node)}; `) : [];
    });
    return withEdits(source, marker.preamble, insertions);
  });

  function traceOf(record: string): Trace {
    const lines = new Map<string, Set<number>>();
    for (const mark of record.match(/^\d+$/gm) ?? []) {
      const place = places[Number(mark)];
      if (place) lines.set(place.path, (lines.get(place.path) ?? new Set<number>()).add(place.line));
    }
    return { hasFailed: !/^passed$/m.test(record), lines };
  }
  return { changes, traceOf };
}

const insertion = (at: number, to: string): TextEdit => ({ start: at, end: at, to });

function isMarkable(node: SyntaxNode, marker: Marker): boolean {
  const isStatement =
    node.isNamed && node.field !== 'value' && !NEVER_RUNS.test(node.type) && !/^['"]use /.test(node.text);
  if (!isStatement || !/block|compound|case|default/.test(node.parent?.type ?? '') || statementOf(node) !== node)
    return false;
  const functions = ancestorsOf(node).filter(isFunction);
  return functions.length > 0 && functions.every(marker.allows);
}

/** @param edits none of which overlap */
export function withEdits(source: Source, preamble: string, edits: readonly TextEdit[]): FileChange {
  const { text } = source;
  const top = /^\ufeff?(#!.*\r?\n)?/.exec(text)?.[0].length ?? 0;
  const ordered = [insertion(top, preamble), ...edits].sort((a, b) => a.start - b.start);
  const pieces = ordered.map(({ start, to }, index) => text.slice(ordered[index - 1]?.end ?? 0, start) + to);
  return rewritten(source, pieces.join('') + text.slice(ordered.at(-1)?.end));
}
