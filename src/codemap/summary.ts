import { posix } from 'node:path';
import { z } from 'zod';
import { oneLine } from '../core/text.js';
import type { Project } from '../toolchains/project.js';
import { holdsTests, isTestSide } from '../toolchains/test-side.js';
import type { CodeMap, MappedFile } from './map.js';

const MAX_FOLDERS = 15;
const MAX_ENTRY_POINTS = 8;
const MAX_CENTRAL_FILES = 8;
const MAX_SYMBOLS = 4;
const MAX_ABOUT_LENGTH = 300;

const LANGUAGE_NAMES: Readonly<Record<string, RegExp>> = {
  TypeScript: /\.[cm]?tsx?$/,
  JavaScript: /\.[cm]?jsx?$/,
  Python: /\.pyw?$/,
  Go: /\.go$/,
  Rust: /\.rs$/,
  Java: /\.java$/,
  C: /\.[ch]$/,
  'C++': /\.(cc|cpp|cxx|hh|hpp|hxx)$/,
  Ruby: /\.(rb|rake)$/,
  PHP: /\.php$/,
  Shell: /\.(ba)?sh$/,
  Kotlin: /\.kts?$/,
  'C#': /\.cs$/,
  Swift: /\.swift$/,
};
const ENTRY_BY_NAME =
  /^(src\/|lib\/|public\/)?((index|main|lib|app|cli|server|manage)\.\w+|\w+\/__(init|main)__\.py)$|^(bin|exe)\/[^/]+$/;
const ASIDE = /(^|\/)(examples?|samples?|demos?|docs?|bench(es|marks?)?|fixtures?)\//i;

const packageSchema = z.object({
  main: z.string().optional().catch(undefined),
  bin: z
    .union([z.string(), z.record(z.string(), z.string())])
    .optional()
    .catch(undefined),
});

export interface ProjectSummary {
  /** The first paragraph of the README. */
  about: string | null;
  /** Each list starts with what counts most. */
  languages: { name: string; files: number }[];
  layout: { folder: string; files: number }[];
  entryPoints: { path: string; why: string }[];
  centralFiles: { path: string; importers: number; symbols: string[] }[];
  testFiles: number;
}

/** What a newcomer asks first, from the files and the map alone. */
export async function summarise(project: Project, map: CodeMap): Promise<ProjectSummary> {
  const code = [...map.files.keys()];
  const own = [...map.files.values()].filter(({ path }) => !isTestSide(path) && !ASIDE.test(path));
  return {
    about: await aboutOf(project),
    languages: tally(code.map(languageName)).map(([name, files]) => ({ name, files })),
    layout: layoutOf(project.paths),
    entryPoints: await entryPointsOf(project, own),
    centralFiles: centralAmong(own),
    testFiles: code.filter(holdsTests).length,
  };
}

const languageName = (path: string) =>
  Object.entries(LANGUAGE_NAMES).find(([, files]) => files.test(path))?.[0] ?? posix.extname(path);

function tally(names: readonly string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

async function aboutOf({ paths, text }: Project): Promise<string | null> {
  const readme = paths.find((path) => /^readme(\.\w+)?$/i.test(path));
  const withoutHeadings = (readme ? await text(readme) : '').slice(0, 20_000).replace(/^(#.*|.+\n[=-]{3,})$/gm, '');
  // Badges, pictures and HTML start with a sign.
  const prose = withoutHeadings.split(/\n\s*\n/).find((paragraph) => /^\s*[*_`]{0,2}\p{L}/u.test(paragraph));
  return prose ? oneLine(prose, MAX_ABOUT_LENGTH) : null;
}

/** The folders at the root. One that holds most of the project is opened. */
function layoutOf(paths: readonly string[]): ProjectSummary['layout'] {
  const folderOf = (path: string, depth: number) => `${posix.dirname(path).split('/').slice(0, depth).join('/')}/`;
  const sources = paths.filter((path) => !isTestSide(path));
  const [main, size = 0] = tally(sources.map((path) => folderOf(path, 1)))[0] ?? [];
  const isOpened = (path: string) => size > sources.length / 2 && folderOf(path, 1) === main;
  return tally(paths.map((path) => folderOf(path, isOpened(path) ? 2 : 1)))
    .slice(0, MAX_FOLDERS)
    .map(([folder, files]) => ({ folder, files }));
}

async function entryPointsOf(project: Project, own: readonly MappedFile[]): Promise<ProjectSummary['entryPoints']> {
  const hasMain = ({ symbols }: MappedFile) => symbols.some(({ name, kind }) => name === 'main' && kind !== 'variable');
  const found = [
    ...(await declaredEntryPoints(project)),
    ...own.filter(hasMain).map(({ path }) => ({ path, why: 'defines main' })),
    ...own.filter(({ path }) => ENTRY_BY_NAME.test(path)).map(({ path }) => ({ path, why: 'by its name' })),
  ];
  const isFirst = ({ path }: { path: string }, index: number) => found.findIndex((it) => it.path === path) === index;
  return found
    .slice(0, 4 * MAX_ENTRY_POINTS)
    .filter(isFirst)
    .slice(0, MAX_ENTRY_POINTS);
}

async function declaredEntryPoints({ text, has }: Project): Promise<ProjectSummary['entryPoints']> {
  const manifest = await text('package.json')
    .then((json) => packageSchema.parse(JSON.parse(json)))
    .catch(() => null);
  const { main, bin = {} } = manifest ?? {};
  const declared = [
    ...(typeof bin === 'string' ? [bin] : Object.values(bin)).map((path) => ({ path, field: 'bin' })),
    ...(main ? [{ path: main, field: 'main' }] : []),
  ];
  return declared.flatMap(({ path, field }) => {
    const built = posix.normalize(path);
    const source = built.replace(/^(dist|build|lib|out)\//, 'src/');
    const file = [built, `${built}.js`, source, source.replace(/js$/, 'ts')].find(has);
    return file ? { path: file, why: `${field} in package.json` } : [];
  });
}

function centralAmong(own: readonly MappedFile[]): ProjectSummary['centralFiles'] {
  return own
    .map(({ path, importedBy, symbols }) => ({
      path,
      importers: importedBy.filter((importer) => !isTestSide(importer)).length,
      symbols: symbols
        .filter(({ parent }) => parent === null)
        .toSorted((a, b) => b.endLine - b.line - (a.endLine - a.line))
        .map(({ name }) => name),
    }))
    .sort((a, b) => b.importers - a.importers || b.symbols.length - a.symbols.length)
    .slice(0, MAX_CENTRAL_FILES)
    .map((file) => ({ ...file, symbols: file.symbols.slice(0, MAX_SYMBOLS) }));
}
