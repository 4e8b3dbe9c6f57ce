import { type CodeMap, type MappedFile, mapCode } from '../codemap/map.js';
import { rankFiles } from '../codemap/ranking/index.js';
import { fullName, type RankedFile } from '../core/code-map.js';
import { count, listSome } from '../core/text.js';
import { mapCacheFor, viewFolder } from '../runtime/code-map.js';
import { loadEnvironment } from '../runtime/settings/environment.js';
import { readSettings } from '../runtime/settings/settings.js';
import { readIssue, resolveFolder } from './input.js';
import { lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const SHOWN_FILES = 10;
const SHOWN_FUNCTIONS = 3;

interface MapFlags {
  repo: string;
  issue?: string;
  json?: boolean;
}

export async function mapCommand(flags: MapFlags, terminal: Terminal): Promise<number> {
  const { stdout, signal } = terminal;
  const folder = resolveFolder(flags.repo, terminal);
  const issue = flags.issue === undefined ? undefined : await readIssue([flags.issue], terminal);
  const cache = await openMapCache(terminal);
  const tree = await viewFolder(folder, signal);
  const map = await mapCode(tree, signal, cache);
  const ranking = issue && (await rankFiles(tree, map, issue, signal));

  if (flags.json) {
    const omitted = [...map.omitted].map(([path, reason]) => ({ path, reason }));
    stdout.write(`${JSON.stringify({ files: [...map.files.values()], omitted, ranking })}\n`);
  } else {
    const body = ranking ? describeRanking(ranking, map) : [...map.files.values()].map(describeFile).join('');
    stdout.write(body + describeTotals(map));
  }
  return EXIT.success;
}

/** Not through `loadSettings`, whose module loads every sandbox. */
export async function openMapCache({ env, cwd, stderr }: Terminal) {
  return mapCacheFor(readSettings(await loadEnvironment(env, cwd, (message) => stderr.write(lines(message))), cwd));
}

const listed = (title: string, paths: readonly string[], most = paths.length) =>
  paths.length > 0 && `  ${title} ${listSome(paths, most)}`;

function describeFile({ path, symbols, imports, importedBy }: MappedFile): string {
  const outline = symbols.map((symbol) => `  ${symbol.line}-${symbol.endLine} ${symbol.kind} ${fullName(symbol)}`);
  return `${lines(path, outline.join('\n'), listed('imports', imports), listed('imported by', importedBy))}\n`;
}

function describeRanking(ranking: readonly RankedFile[], { files }: CodeMap): string {
  if (ranking.length === 0) return 'Nothing in the issue points at a file.\n\n';
  const described = ranking
    .slice(0, SHOWN_FILES)
    .map(({ path, score, why, functions }, index) =>
      lines(
        `${index + 1}. ${path} (${score.toFixed(2)})`,
        `  ${why}`,
        ...functions
          .slice(0, SHOWN_FUNCTIONS)
          .map((each) => `  ${each.line}-${each.endLine} ${fullName(each)}: ${each.why}`),
        listed('imports', files.get(path)?.imports ?? [], 3),
        listed('imported by', files.get(path)?.importedBy ?? [], 3),
      ),
    );
  return `${described.join('\n')}\n`;
}

function describeTotals({ files, omitted }: CodeMap): string {
  const all = [...files.values()];
  const symbols = all.reduce((total, file) => total + file.symbols.length, 0);
  const imports = all.reduce((total, file) => total + file.imports.length, 0);
  const reasons = [...omitted.values()];
  const left = [...new Set(reasons)].map((reason) => `${reasons.filter((each) => each === reason).length} ${reason}`);
  return lines(
    `${count(all.length, 'source file')}, ${count(symbols, 'symbol')}, ${count(imports, 'import')}.`,
    left.length > 0 && `Left out: ${left.join(', ')}.`,
  );
}
