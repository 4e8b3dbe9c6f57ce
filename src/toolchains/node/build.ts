import { posix } from 'node:path';
import { isWithin } from '../../core/paths.js';
import type { Project } from '../project.js';
import { holdsTests } from '../test-side.js';
import type { Manifest } from './manifest.js';
import { usedBy, type Workspace } from './workspaces.js';

export const SOURCE_FILE = /\.[cm]?[jt]sx?$/;

/** Enough to see how a project's tests reach its code, however many there are. */
const MAX_FILES_READ = 200;
const IMPORT = /(?:\bfrom|\bimport|\brequire(?:\.resolve)?)\s*\(?\s*['"]([^'"\n]+)['"]/g;
const TYPE_IMPORT = /^import type [^'"]*['"].*/gm;
const ENDINGS = ['', '.js', '.ts', '.tsx', '.jsx', '.mjs', '.mts', '.cjs', '.cts', '.json', '/index.js', '/index.ts'];
const RUNNER_SETTINGS = /(^|\/)(jest|vitest|vite)[\w.-]*\.(config|workspace)[\w.]*$/;
/** These fill the output folders with links to the source. */
const STUBS = /preconstruct dev|--stub\b/;

export function testFilesOf(project: Project, folder: string): string[] {
  const isInside = (path: string) => folder === '' || isWithin(path, folder);
  return project.paths.filter(
    (path) => SOURCE_FILE.test(path) && !/[.-]d\.ts$/.test(path) && isInside(path) && holdsTests(path),
  );
}

export function importsIn(text: string): string[] {
  return [...text.replace(TYPE_IMPORT, '').matchAll(IMPORT)].map(([, specifier = '']) => specifier);
}

/**
 * The packages whose build products the tests of `tested` use.
 * @param commands what runs those tests
 */
export async function packagesToBuild(
  project: Project,
  { root, members }: Workspace,
  tested: Manifest,
  commands: readonly string[],
): Promise<Manifest[]> {
  if (STUBS.test(`${root.scripts.postinstall} ${root.scripts.prepare}`)) return [];
  const manifests = [...members, root];
  const { paths, names } = await unresolvedImports(project, testFilesOf(project, tested.folder));
  const words = commands.flatMap((command) => command.split(/[\s'"=]+/));
  const wanted = [
    ...paths,
    ...words.map((word) => posix.join(tested.folder, word)).filter((path) => !project.has(path)),
  ];
  const isMapped = await mappedNames(project, [root, tested]);

  const needed = new Set<Manifest>();
  for (const manifest of manifests) {
    const { folder, name } = manifest;
    // Without `exports`, Node does not find a package by its own name, so a mock or an alias must.
    const isFoundByName = manifest !== root || manifest.exports !== undefined;
    const isImported = paths.includes(folder || '.') || (isFoundByName && names.has(name) && !isMapped(name));
    const outputs = await outputFolders(project, manifest);
    const isUsed = wanted.some((path) => outputs.some((output) => isWithin(path, output)));
    if (isUsed || (isImported && hasBuiltEntry(project, manifest))) needed.add(manifest);
  }
  // A set's loop also visits what is added on the way.
  for (const manifest of needed) {
    for (const other of usedBy(manifest, members)) if (hasBuiltEntry(project, other)) needed.add(other);
  }
  return manifests.filter((manifest) => needed.has(manifest));
}

/** Follows the tests' imports through the tree, and gives those that leave its source: paths, and packages' names. */
async function unresolvedImports(project: Project, tests: readonly string[]) {
  const files = new Set(tests.slice(0, MAX_FILES_READ / 2));
  const paths: string[] = [];
  const names = new Set<string>();
  for (const file of files) {
    for (const specifier of importsIn(await project.text(file))) {
      if (!specifier.startsWith('.')) {
        names.add(specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/'));
        continue;
      }
      const path = posix.join(posix.dirname(file), specifier).replace(/\/$/, '');
      const source = sourceFor(project, path);
      // A build product that is checked in is as stale as any other.
      if (!source || /(^|\/)dist\//.test(source) || project.has(posix.join(path, 'package.json'))) paths.push(path);
      if (source && SOURCE_FILE.test(source) && files.size < MAX_FILES_READ) files.add(source);
    }
  }
  return { paths, names };
}

/** TypeScript files import each other by the names that they will have once compiled. */
function sourceFor(project: Project, path: string): string | undefined {
  const stems = [path, path.replace(/\.[cm]?jsx?$/, '')];
  return stems
    .flatMap((stem) => ENDINGS.map((ending) => posix.normalize(stem + ending)))
    .find((some) => project.has(some));
}

function entriesOf({ folder, main, exports, bin }: Manifest): string[] {
  const texts = JSON.stringify([exports, bin]).match(/(?<=")[^"*]+\.[cm]?js(?=")(?!":)/g) ?? [];
  return [...(typeof main === 'string' ? [main] : []), ...texts].map((path) =>
    posix.join(folder, path).replace(/\/$/, ''),
  );
}

function hasBuiltEntry(project: Project, manifest: Manifest): boolean {
  return entriesOf(manifest).some((entry) => !sourceFor(project, entry) || /(^|\/)dist\//.test(entry));
}

async function outputFolders(project: Project, manifest: Manifest): Promise<string[]> {
  const settings = await project.text(posix.join(manifest.folder, 'tsconfig.json'));
  const outDir = /^[^/\n]*"outDir": *"([^"]+)"/m.exec(settings)?.[1] ?? 'dist';
  const folders = [outDir, 'dist', 'build', 'lib', 'out'].map((name) =>
    posix.join(manifest.folder, name).replace(/\/$/, ''),
  );
  const isSource = (folder: string) => !folder.endsWith('dist') && project.paths.some((path) => isWithin(path, folder));
  return [
    ...folders.filter((folder) => !isSource(folder)),
    ...entriesOf(manifest).filter((entry) => !sourceFor(project, entry)),
  ];
}

/** Whether the runner's settings lead a package's name to its source. */
async function mappedNames(project: Project, manifests: readonly Manifest[]): Promise<(name: string) => boolean> {
  const isNear = (path: string) =>
    manifests.some(({ folder }) => [folder || '.', 'config'].includes(posix.dirname(path)));
  const files = project.paths.filter((path) => RUNNER_SETTINGS.test(path) && isNear(path));
  const texts = await Promise.all(files.map((path) => project.text(path)));
  const settings = [...texts, ...manifests.map(({ jest }) => JSON.stringify(jest))].join('\n');
  if (/tsconfigPaths|pathsToModuleNameMapper/.test(settings)) {
    const compiler = (
      await Promise.all(['tsconfig.json', 'tsconfig.base.json'].map((path) => project.text(path)))
    ).join('\n');
    return (name) => compiler.includes(`"${name.split('/')[0]}`);
  }
  return (name) => /\balias\b|moduleNameMapper/.test(settings) && settings.includes(name.split('/')[0] ?? name);
}
