import type { CodeMap } from '../codemap/map.js';
import type { CodeSymbol, RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { reportOf } from '../core/task.js';
import { count, listSome, oneLine } from '../core/text.js';
import { calledExcerpt, likeliestCode, sourceExcerpt, testExcerpt } from './excerpts.js';
import { sections } from './prompts.js';
import { testsFor } from './test-places.js';

const LISTED_FILES = 5;
/** Beside the likeliest file, one with less of its score than this shares only a common word with the issue. */
const LISTED_SHARE = 1 / 30;
const OUTLINED_SHARE = 1 / 2;
const OUTLINED_SYMBOLS = 20;
const MAX_REASON_LENGTH = 90;

/** Where the issue points, as paragraphs for the overview. They save the agent its first searches and reads. */
export async function describeStartingPoints(tree: BaseTree, map: CodeMap, state: RunState): Promise<string[]> {
  const [top, ...others] = likeliestCode(state).slice(0, LISTED_FILES);
  if (!top) return [];
  const symbolsOf = ({ path }: RankedFile) => map.files.get(path)?.symbols ?? [];
  const rivals = (share: number) => others.filter(({ score }) => score >= top.score * share);
  const list = [top, ...rivals(LISTED_SHARE)].map(
    ({ path, why }, index) => `${index + 1}. ${path}: ${oneLine(why.replace(/;.*/, ''), MAX_REASON_LENGTH)}`,
  );
  const source = await sourceExcerpt(tree, top, symbolsOf(top), reportOf(state.started.task));
  const imported = others.filter(({ path }) => map.files.get(top.path)?.imports.includes(path));
  const tests = await testsFor(tree, top, state);
  return sections(
    `The issue's words point at these files. It is a guess, so look further if they do not fit.\n${list.join('\n')}`,
    sections(source.isWhole ? `${top.path}, whole` : outlineOf(top, symbolsOf(top)), source.text).join('\n'),
    ...(await Promise.all(imported.map((file) => calledExcerpt(tree, file.path, symbolsOf(file), source.used)))),
    ...rivals(OUTLINED_SHARE).map((file) => outlineOf(file, symbolsOf(file))),
    tests.length > 0 && `Nearest tests: ${listSome(tests)}`,
    tests[0] &&
      !state.reproduction &&
      !(source.isWhole && tests[0] === top.path) &&
      (await testExcerpt(tree, tests[0])),
  );
}

/** Names and lines. Of many symbols, the likely ones and the longest are kept. */
function outlineOf({ path, functions }: RankedFile, all: readonly CodeSymbol[]): string {
  const symbols = all.filter(({ kind }) => kind !== 'variable');
  const weightOf = ({ line, endLine }: CodeSymbol) =>
    functions.some((likely) => likely.line === line) ? Number.MAX_SAFE_INTEGER : endLine - line;
  const kept = new Set(symbols.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, OUTLINED_SYMBOLS));
  const names = symbols
    .filter((symbol) => kept.has(symbol))
    .map(({ name, line, endLine }) => `${name} ${line}-${endLine}`);
  const rest = symbols.length > kept.size ? [`and ${count(symbols.length - kept.size, 'more symbol')}`] : [];
  return names.length > 0 ? `${path} has: ${[...names, ...rest].join(', ')}` : path;
}
