import { posix } from 'node:path';
import { languageOf } from '../../syntax/languages.js';
import { ancestorsOf, field, type SyntaxNode } from '../../syntax/node.js';
import { familyOf } from '../../syntax/operators.js';
import { parse } from '../../syntax/parse.js';
import { functionAround, functionName, isFunction } from '../../syntax/shapes.js';
import { isTestSide } from '../../toolchains/index.js';
import { type Bounds, whyProtected } from '../../verify/admit.js';
import type { Source, Suspicion } from './edits.js';
import type { Trace } from './screens/screen.js';
import { statementOf } from './slips/places.js';

const NOT_HAND_WRITTEN = /(^|\/)(node_modules|vendor|third[_-]?party|dist)\/|\.(min\.js|d\.ts)$/;
/** Code outside functions runs before any test, so no trace speaks for or against it. */
const OUTSIDE_FUNCTIONS = 0.3;

export interface Clues {
  /** Files, as the code map ranks them for the issue. */
  ranked: readonly string[];
  /** What the failing test printed. */
  output: string;
  /** The issue and the failing test. */
  words: string;
}

/** The files that the search may edit: those in the stack, then by their rank, then the rest. */
export function suspectFiles(bounds: Bounds, { ranked, output }: Clues): string[] {
  const mayEdit = (path: string) => {
    const language = languageOf(path);
    const isFile = (bounds.tree.entries.get(path)?.mode ?? '120000') !== '120000';
    return isFile && language && familyOf(language) && !isTestSide(path) && !NOT_HAND_WRITTEN.test(path);
  };
  const all = [...bounds.tree.entries.keys()].filter(mayEdit);
  const inStack = all.filter((path) => linesNamedIn(output, path).length > 0);
  return [...new Set([...inStack, ...ranked.filter(mayEdit), ...all])];
}

/** Leaves out what is protected, or cannot be parsed. */
export async function readSources(paths: readonly string[], bounds: Bounds): Promise<Source[]> {
  const sources: Source[] = [];
  for (const path of paths) {
    const state = whyProtected(path, bounds) ? null : await bounds.tree.read(path);
    const file = state && (await parse(path, state.bytes));
    if (state && file) sources.push({ ...file, state });
  }
  return sources;
}

function linesNamedIn(output: string, path: string): number[] {
  return output
    .split(path)
    .slice(1)
    .flatMap((rest) => /^(?::|", line |\()(\d+)/.exec(rest)?.[1] ?? [])
    .map(Number);
}

/** @param sources likeliest first */
export function suspicionFrom(
  traces: readonly Trace[],
  sources: readonly Source[],
  { output, words }: Clues,
): Suspicion {
  const named = new Set(`${words} ${output}`.match(/[\w$]+/g));
  const failed = traces.filter(({ hasFailed }) => hasFailed);
  const reached = sources.filter(({ path }) => failed.some(({ lines }) => lines.has(path)));
  const isTraced = reached.length > 0;
  const files = new Map(
    sources.map((source, rank) => {
      const isImported = [words, ...reached.map(({ root }) => importsIn(root))].some((text) =>
        text.split(/[^\w-]+/).includes(posix.parse(source.path).name),
      );
      const scores = scoreLines(traces, source.path);
      return [
        source,
        { rank, isReached: reached.includes(source), isImported, scores, inStack: linesNamedIn(output, source.path) },
      ];
    }),
  );
  return (source, node) => {
    const { rank = 0, isReached = false, isImported = false, scores, inStack = [] } = files.get(source) ?? {};
    const functions = ancestorsOf(node).filter(isFunction);
    const isNamed = functions.some((fn) => named.has(functionName(fn)));
    const isOnStack = inStack.some((line) => functions.some((fn) => fn.line <= line && line <= fn.endLine));
    // Without a trace, the words and the rank are all there is to go by.
    const [byWords, byRank] = isTraced ? [0.75, (1 + rank) ** -0.25] : [0.35, 1 / (1 + rank)];
    const prior = byRank * (isNamed || isOnStack ? 1 : byWords) * (inStack.includes(node.line) ? 1 : 0.85);
    if (!isTraced) return prior;

    const body = field(functionAround(node), 'body');
    if (body && node.start >= body.start)
      return prior * (scores?.get(node.line) ?? scores?.get(headOf(node, body)) ?? 0);
    if (body)
      return (
        prior *
        OUTSIDE_FUNCTIONS *
        Number([...(scores?.keys() ?? [])].some((line) => body.line <= line && line <= body.endLine))
      );
    return prior * OUTSIDE_FUNCTIONS * (isReached ? 1 : isImported ? 0.3 : 0);
  };
}

const importsIn = ({ text }: SyntaxNode) => text.match(/^.*\b(import|from|require|include)\b.*/gm)?.join(' ') ?? '';

/** The line under which a trace knows the node's statement. */
const headOf = (node: SyntaxNode, body: SyntaxNode) => Math.max(statementOf(node).line, body.line);

/** Ochiai's measure, and more against a line that a failing test never runs: one edit has to mend them all. */
function scoreLines(traces: readonly Trace[], path: string): Map<number, number> {
  const failed = traces.filter(({ hasFailed }) => hasFailed);
  const runsOf = (some: readonly Trace[], line: number) =>
    some.filter(({ lines }) => lines.get(path)?.has(line)).length;
  const reached = new Set(failed.flatMap(({ lines }) => [...(lines.get(path) ?? [])]));
  const scores = [...reached].map((line): [number, number] => {
    const share = runsOf(failed, line) / failed.length;
    return [line, share ** 2 * Math.sqrt(runsOf(failed, line) / runsOf(traces, line))];
  });
  // The best line of all may be run by many passing tests, and should still outrank code outside functions.
  const best = Math.max(0.25, ...scores.map(([, score]) => score));
  return new Map(scores.map(([line, score]) => [line, score / best]));
}
