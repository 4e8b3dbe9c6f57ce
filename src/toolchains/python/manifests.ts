import { posix } from 'node:path';
import { at, entriesOf, parseIni, parseJsonObject, parseToml, stringsOf } from '../documents.js';
import type { Project } from '../project.js';
import { type Declared, readPyproject } from './pyproject.js';
import {
  expandLines,
  findRequirementsFiles,
  nameOf,
  normalised,
  readRequirements,
  servesTests,
} from './requirements.js';

/** A folder with manifests of its own, and all that they declare. */
export interface Distribution {
  /** Empty for the root. */
  folder: string;
  name: string;
  pyproject: unknown;
  /** Whether pip can install the folder itself. */
  isPackage: boolean;
  /** Its setup.py works out dependencies, which only installing it brings. */
  hasHiddenDependencies: boolean;
  requirementsFiles: { runtime: string[]; tests: string[] };
  runtime: string[];
  tests: string[];
  /** The extras that the tests use. */
  extras: string[];
}

const MANIFEST = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|requirements\.txt|Pipfile)$/;
const NOT_A_PROJECT =
  /(^|\/)(\.|(docs?|examples?|samples?|demos?|tests?|benchmarks?|scripts|tools|templates?|requirements)(\/|$))/;
const COMPUTED_REQUIREMENTS = /\b(install_requires|extras_require)['"]?\s*[=:]\s*(\{[^}]*['"]:\s*)?[a-z_]/i;
const MAX_DEPTH = 2;
const PYTHON_LIST = String.raw`\s*[[(]((?:\s|,|#.*\n|"[^"\n]*"|'[^'\n]*')*)[\])]`;

/** The root, and the projects in its folders unless it is a package that has no workspace. */
export async function readDistributions(project: Project): Promise<[Distribution, ...Distribution[]]> {
  const root = await readDistribution(project, '');
  const isWhole = root.isPackage || root.requirementsFiles.runtime.length > 0;
  if (isWhole && !at(root.pyproject, 'tool.uv.workspace')) return [root];
  const folders = project.paths
    .filter((path) => MANIFEST.test(path))
    .map(posix.dirname)
    .filter((folder) => !NOT_A_PROJECT.test(folder) && folder.split('/').length <= MAX_DEPTH);
  return [root, ...(await Promise.all([...new Set(folders)].map((folder) => readDistribution(project, folder))))];
}

async function readDistribution(project: Project, folder: string): Promise<Distribution> {
  const text = (name: string) => project.text(posix.join(folder, name));
  const readAll = async (paths: string[]) =>
    (await Promise.all(paths.map((path) => readRequirements(project, path)))).flat();
  const pyproject = parseToml(await text('pyproject.toml'));
  const setupCfg = parseIni(await text('setup.cfg'));
  const setupPy = await text('setup.py');
  const tox = parseIni(await text('tox.ini')).testenv;
  const requirementsFiles = findRequirementsFiles(project, folder);
  const manifests: Declared[] = [
    readPyproject(pyproject, lockedVersions(parseToml(await text('poetry.lock')))),
    readSetupCfg(setupCfg),
    readSetupPy(setupPy),
    readPipfile(parseJsonObject(await text('Pipfile.lock')), parseToml(await text('Pipfile'))),
    { runtime: await readAll(requirementsFiles.runtime), tests: await readAll(requirementsFiles.tests), extras: [] },
    { runtime: [], tests: await expandLines(project, folder, toxDependencies(tox?.deps ?? [])), extras: [] },
  ];
  const names = [at(pyproject, 'project.name'), at(pyproject, 'tool.poetry.name'), setupCfg.metadata?.name];
  const name = normalised(names.flatMap(stringsOf)[0] ?? /\bname\s*=\s*['"]([\w.-]+)/.exec(setupPy)?.[1] ?? '');
  const isApplication = [at(pyproject, 'tool.poetry.package-mode'), at(pyproject, 'tool.uv.package')].includes(false);
  return {
    folder,
    name,
    pyproject,
    isPackage: !isApplication && Boolean(name || /\bsetup\(/.test(setupPy) || at(pyproject, 'build-system')),
    hasHiddenDependencies: COMPUTED_REQUIREMENTS.test(setupPy),
    requirementsFiles,
    runtime: manifests.flatMap(({ runtime }) => runtime),
    ...withExtras(name, manifests, tox?.extras?.flatMap((line) => line.split(/[\s,]+/)) ?? []),
  };
}

/** The tests' requirements with those of their extras. One may name further extras, as `itself[more]` or `.[more]`. */
function withExtras(name: string, manifests: readonly Declared[], namedByTox: readonly string[]) {
  const offered = manifests.flatMap(({ extras }) => extras);
  const extras = new Set<string>();
  const expand = (requirement: string): string[] => {
    const isItself = /^\.\/?(\[|$)/.test(requirement) || (name !== '' && nameOf(requirement) === name);
    return isItself ? (/\[(.*?)\]/.exec(requirement)?.[1]?.split(',') ?? []).flatMap(take) : [requirement];
  };
  const take = (wanted: string): string[] => {
    const found = offered.filter(([extra]) => normalised(extra) === normalised(wanted.trim()) && !extras.has(extra));
    for (const [extra] of found) extras.add(extra);
    return found.flatMap(([, requirements]) => requirements.flatMap(expand));
  };
  const tests = [
    ...manifests.flatMap((manifest) => manifest.tests).flatMap(expand),
    ...[...offered.map(([extra]) => extra).filter(servesTests), ...namedByTox].flatMap(take),
  ];
  return { tests, extras: [...extras] };
}

function readSetupCfg(sections: ReturnType<typeof parseIni>): Declared {
  const listed = (lines: unknown) => stringsOf(lines).filter(nameOf);
  return {
    runtime: listed(sections.options?.install_requires),
    tests: listed(sections.options?.tests_require),
    extras: entriesOf(sections['options.extras_require']).map(([name, lines]) => [name, listed(lines)]),
  };
}

/** Only the lists that are written out. The file is the repository's code, so it is not run here. */
function readSetupPy(code: string): Declared {
  const itemsOf = (list = '') => [...list.matchAll(/#.*|"([^"]*)"|'([^']*)'/g)].flatMap(([, a, b]) => a || b || []);
  const listNamed = (name: string) =>
    itemsOf(new RegExp(`\\b${name}\\s*=${PYTHON_LIST}`, 'i').exec(code)?.[1]).filter(nameOf);
  const table = /extras\w*\s*=\s*\{([^}]*)/i.exec(code)?.[1] ?? '';
  const extras = table.matchAll(new RegExp(`['"]([\\w.-]+)['"]\\s*:(?:${PYTHON_LIST})?`, 'g'));
  return {
    runtime: listNamed('install_requires'),
    tests: listNamed('tests?_require(?:s|ments)?'),
    extras: [...extras].map(([, name = '', list]) => [name, itemsOf(list)]),
  };
}

function readPipfile(lock: unknown, pipfile: unknown): Declared {
  const listed = (table: unknown) =>
    entriesOf(table).flatMap(([name, value]) => {
      const markers = stringsOf(at(value, 'markers')).map((marker) => `; ${marker}`);
      return stringsOf(at(value, 'version') ?? value).map((version) =>
        [name, version.replace(/^\*$/, ''), ...markers].join(''),
      );
    });
  return {
    runtime: listed(at(lock, 'default') ?? at(pipfile, 'packages')),
    tests: listed(at(lock, 'develop') ?? at(pipfile, 'dev-packages')),
    extras: [],
  };
}

/** A line for some environments only (`django42: django>=4.2`) counts without its version, since such lines disagree. */
function toxDependencies(lines: readonly string[]): string[] {
  return lines
    .map((line) => line.replace(/\{tox(inidir|_root)\}\//, ''))
    .flatMap((line) => {
      const [, factors, requirement = ''] = /^([\w{},!.-]+):\s+(.*)/.exec(line) ?? [];
      if (factors === undefined) return line.includes('{') ? [] : line;
      return /^py(py|\d|\{)|lint|docs/.test(factors) ? [] : nameOf(requirement) || [];
    });
}

function lockedVersions(lock: unknown): Map<string, string> {
  const field = (entry: unknown, key: string) => stringsOf(at(entry, key))[0] ?? '';
  return new Map(
    entriesOf(at(lock, 'package')).map(([, entry]) => [normalised(field(entry, 'name')), field(entry, 'version')]),
  );
}
