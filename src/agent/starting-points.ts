import type { CodeMap } from '../codemap/map.js';
import type { CodeSymbol, RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { count, decodeText, listSome, oneLine } from '../core/text.js';
import { likeliestCode, sourceExcerpt, testExcerpt } from './excerpts.js';
import { sections } from './prompts.js';

const LISTED_FILES = 5;
const OUTLINED_FILES = 2;
const OUTLINE_LINES = 8;
const LINE_LENGTH = 90;

/** Where the issue points, as paragraphs for the overview. They save the agent its first searches and reads. */
export async function describeStartingPoints(tree: BaseTree, map: CodeMap, state: RunState): Promise<string[]> {
  const ranking = likeliestCode(state);
  const [top] = ranking;
  if (!top) return [];
  const list = ranking
    .slice(0, LISTED_FILES)
    .map(({ path, why }, index) => `${index + 1}. ${path}: ${oneLine(why.replace(/;.*/, ''), LINE_LENGTH)}`);
  const around = (file: RankedFile) => state.neighbourhoods.find(({ path }) => path === file.path);
  const contenders = ranking.slice(0, OUTLINED_FILES).filter(({ score }) => score >= top.score / 2);
  const details = contenders.map(async (file) => {
    const { tests = [], importedBy = [], importerCount = 0 } = around(file) ?? {};
    const symbols = map.files.get(file.path)?.symbols ?? [];
    const excerpt = file === top ? await sourceExcerpt(tree, file, symbols) : undefined;
    const outline = excerpt?.isWhole ? [] : await outlineOf(tree, symbols, file);
    const others = importerCount > 3 ? ` and ${importerCount - 3} more` : '';
    const parts = sections(
      ...outline,
      excerpt?.text,
      importerCount > 0 && `Imported by ${importedBy.slice(0, 3).join(', ')}${others}`,
      tests.length > 0 && `Nearest tests: ${listSome(tests)}`,
    );
    return parts.length > 0 && `${file.path}${excerpt?.isWhole ? ', whole' : ''}\n${parts.join('\n')}`;
  });
  const [nearestTest] = around(top)?.tests ?? [];
  return sections(
    `The issue's words point at these files. It is a guess, so look further if they do not fit.\n${list.join('\n')}`,
    ...(await Promise.all(details)),
    nearestTest && !state.reproduction && (await testExcerpt(tree, nearestTest)),
  );
}

/** Each symbol's lines and its declaration. A long file shows its likely functions, then what is nearest to the top level. */
async function outlineOf(tree: BaseTree, symbols: readonly CodeSymbol[], { path, functions }: RankedFile) {
  const file = symbols.length > 0 ? await tree.read(path) : null;
  if (!file) return [];
  const lines = decodeText(file.bytes).split('\n');
  const likely = functions.slice(0, 3);
  const holdsLikely = ({ line, endLine }: CodeSymbol) =>
    likely.some((each) => line <= each.line && each.endLine <= endLine);
  const priorityOf = (symbol: CodeSymbol) =>
    holdsLikely(symbol) ? 0 : symbol.kind === 'variable' ? 3 : symbol.parent ? 2 : 1;
  const shown = new Set(symbols.toSorted((a, b) => priorityOf(a) - priorityOf(b)).slice(0, OUTLINE_LINES));

  const outline = symbols
    .filter((symbol) => shown.has(symbol))
    .map((symbol) => {
      const { name, parent, line, endLine } = symbol;
      // Annotations may come first.
      const declaration = lines.slice(line - 1, endLine).find((text) => text.includes(name)) ?? lines[line - 1] ?? name;
      return `${parent ? '    ' : '  '}${line}-${endLine} ${oneLine(declaration, LINE_LENGTH)}`;
    });
  const rest = symbols.length - shown.size;
  return rest > 0 ? [...outline, `  and ${count(rest, 'more symbol')}`] : outline;
}
