import { posix } from 'node:path';
import { at, entriesOf, parseIni, parseToml, stringsOf } from '../documents.js';
import type { Project } from '../project.js';

/** What the tests and their settings show that they use, whatever the manifests declare. */
export interface SuiteNeeds {
  usesPytest: boolean;
  /** Distributions: pytest's plugins, and the like of `mock`. */
  aids: string[];
  /** The top-level modules that the tests import. */
  imports: ReadonlySet<string>;
}

export const TEST_MODULE = /(^|\/)(tests?|test_[^/]*|[^/]*_test)\.py$/;
const CONFTEST = /(^|\/)conftest\.py$/;
const PYTEST_STYLE = /^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)/m;

/** Each plugin, with its sign in pytest's settings and its sign in a test. */
const PLUGINS: Record<string, [settings: RegExp, code?: RegExp]> = {
  'pytest-asyncio': [/\basyncio[_-]mode\b/, /\bmark\.asyncio\b|^import pytest_asyncio/m],
  'pytest-benchmark': [/--benchmark-/, /def test\w*\([^)]*\bbenchmark\b/],
  'pytest-black': [/--black\b/],
  'pytest-cov': [/--(no-)?cov\b/],
  'pytest-django': [/DJANGO_SETTINGS_MODULE|--(ds|reuse-db|no-?migrations)\b/, /\bmark\.django_db\b/],
  'pytest-doctestplus': [/\bdoctest[_-](plus|rst)\b/],
  'pytest-env': [/^env =/m],
  'pytest-flake8': [/--flake8\b/],
  'pytest-html': [/--html\b/],
  'pytest-instafail': [/--instafail\b/],
  'pytest-isort': [/--isort\b/],
  'pytest-mock': [/\bmock_use_standalone_module\b/, /def \w+\([^)]*\bmocker\b/],
  'pytest-mypy': [/--mypy(\s|$)/],
  'pytest-randomly': [/--randomly-/],
  'pytest-rerunfailures': [/--reruns\b/],
  'pytest-ruff': [/--ruff\b/],
  'pytest-socket': [/--(disable-socket|allow-hosts)\b/],
  'pytest-timeout': [/--timeout\b|^timeout =/m, /\bmark\.timeout\b/],
  'pytest-xdist': [/\s(-n\s*(\d|auto|logical)|--numprocesses|--dist)/],
};
/** Libraries for tests whose distribution has the module's name. No other name is guessed from an import. */
const TEST_LIBRARIES = ['freezegun', 'hypothesis', 'mock', 'parameterized', 'pyfakefs', 'testfixtures'];

export async function readSuiteNeeds(project: Project, folders: readonly string[]): Promise<SuiteNeeds> {
  const settings = (await Promise.all(folders.map((folder) => pytestSettings(project, folder)))).join('');
  const files = project.paths.filter((path) => TEST_MODULE.test(path) || CONFTEST.test(path));
  const texts = await Promise.all(files.map(project.text));
  const isShown = (sign: RegExp) => texts.some((text) => sign.test(text));
  const usesPytest = settings !== '' || isShown(PYTEST_STYLE);
  const imports = new Set(texts.flatMap((text) => text.match(/(?<=^(?:import|from) )\w+/gm) ?? []));
  const plugins = Object.entries(PLUGINS).flatMap(([name, [inSettings, inCode]]) =>
    usesPytest && (inSettings.test(settings) || (inCode && isShown(inCode))) ? name : [],
  );
  const isOwnModule = (name: string) =>
    project.paths.some((path) => `/${path}`.includes(`/${name}.py`) || `/${path}`.includes(`/${name}/`));
  const libraries = TEST_LIBRARIES.filter((name) => imports.has(name) && !isOwnModule(name));
  return { usesPytest, aids: [...plugins, ...libraries], imports };
}

/** As lines of `key = values`, whichever file they are in. */
async function pytestSettings(project: Project, folder: string): Promise<string> {
  const text = (name: string) => project.text(posix.join(folder, name));
  const pyproject = at(parseToml(await text('pyproject.toml')), 'tool.pytest');
  const tables = [
    at(pyproject, 'ini_options') ?? pyproject,
    at(parseToml(await text('pytest.toml')), 'pytest'),
    parseIni(await text('pytest.ini')).pytest,
    parseIni(await text('tox.ini')).pytest,
    parseIni(await text('setup.cfg'))['tool:pytest'],
  ];
  return tables
    .flatMap(entriesOf)
    .map(([key, value]) => `${key} = ${stringsOf(value).join(' ')}\n`)
    .join('');
}
