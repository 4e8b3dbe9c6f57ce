import { posix } from 'node:path';
import { shellQuote, titled } from '../../core/text.js';
import { at } from '../documents.js';
import type { Project } from '../project.js';
import { isTestSide } from '../test-side.js';
import type { Install } from '../toolchain.js';
import { type Distribution, readDistributions } from './manifests.js';
import { testGroupsIn } from './pyproject.js';
import { nameOf } from './requirements.js';
import { readSuiteNeeds, type SuiteNeeds } from './suite.js';
import {
  ifRegistryAnswers,
  installEach,
  PIP_INSTALL,
  VIRTUALENV,
  virtualenvCommand,
  withTool,
  words,
} from './virtualenv.js';

export const NATIVE_SOURCE = /\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|pxi|rs|f90)$/;
const NATIVE_BUILD = /ext[_-]modules|cffi_modules|rust_extensions|cython|maturin|scikit.build|mesonpy|setuptools.rust/i;
const VERSION_FROM_GIT = /[-_]scm\b|hatch-vcs|dynamic-versioning|\bpbr\b|source = "scm"/;
/** There is no `.git` to give a version. A high one satisfies whatever depends on the project. */
const PRETENDED_VERSION = [
  'SETUPTOOLS_SCM_PRETEND_VERSION',
  'PDM_BUILD_SCM_VERSION',
  'PBR_VERSION',
  'POETRY_DYNAMIC_VERSIONING_BYPASS',
  'UV_DYNAMIC_VERSIONING_BYPASS',
]
  .map((variable) => `${variable}=999.0.0 `)
  .join('');
/** Slow to install, and of no use to a test that does not import them. Old lint plugins also stop a new pytest from starting. */
const CHORES =
  /^(tox|nox|pre-commit|twine|bump|sphinx|mkdocs|furo$|myst-|mypy$|pyright|pylint|types-|ipython|ipdb|jupyter|codecov|coveralls|pytest-(flake|pep8|pycodestyle|pylint|black|isort|mypy$|ruff|sugar|watch))/;

const PIP_ARGUMENTS = new RegExp(`${PIP_INSTALL} (.*?)(\\)? \\|\\| |\\)?$)`);

interface Build {
  isNative: boolean;
  /** Variables for whatever builds the project, each followed by a space. */
  env: string;
  /** Whether it cannot be imported straight from the tree. */
  isNeeded: boolean;
}
type Part = Distribution & { build: Build };

export async function planInstall(project: Project): Promise<Install> {
  const distributions = await readDistributions(project);
  const parts = await Promise.all(distributions.map(async (one) => ({ ...one, build: await readBuild(project, one) })));
  const suite = await readSuiteNeeds(
    project,
    parts.map(({ folder }) => folder),
  );
  const declared = parts.flatMap(({ runtime, tests }) => [...runtime, ...tests]);
  const usesPytest = suite.usesPytest || declared.some((requirement) => nameOf(requirement) === 'pytest');
  const aids = [...(usesPytest ? ['pytest'] : []), ...suite.aids];
  const isSelfContained =
    declared.length === 0 && !parts.some((part) => part.build.isNeeded || part.hasHiddenDependencies);
  if (isSelfContained && aids.length === 0) return { commands: [], again: [] };

  const finish = await virtualenvCommand('finish');
  const steps = (isAgain: boolean) => (isSelfContained ? [] : installSteps(project, parts, suite, isAgain));
  const commands = [await virtualenvCommand('create'), ...steps(false), ...supply(aids), finish];
  if (isSelfContained) return { commands, again: [], isPresent: areInstalled(aids) };

  const again = [...steps(true), finish];
  // Another environment's extension was built from other source, and could not be built again.
  if (parts.some(({ build }) => build.isNative)) return { commands, again };
  const unconditional = parts.flatMap(({ runtime }) => runtime).filter((requirement) => !requirement.includes(';'));
  const expected = [...unconditional.map(nameOf).filter(Boolean), ...(suite.usesPytest ? ['pytest'] : [])];
  return { commands, again, isPresent: `[ -n "$VIRTUAL_ENV" ] && ${areInstalled(expected)}` };
}

async function readBuild(project: Project, { folder, isPackage }: Distribution): Promise<Build> {
  const textOf = async (paths: string[]) => (await Promise.all(paths.map(project.text))).join('\n');
  const settings = await textOf(['pyproject.toml', 'setup.py', 'setup.cfg'].map((name) => posix.join(folder, name)));
  const own = isPackage ? project.paths.filter((path) => path.startsWith(folder) && !isTestSide(path)) : [];
  const isNative = NATIVE_BUILD.test(settings) && own.some((path) => NATIVE_SOURCE.test(path));
  const isFromGit = isPackage && VERSION_FROM_GIT.test(settings);
  const versionCode = await textOf(own.filter((path) => /(^|\/)(__init__|_*version_*)\.py$/.test(path)));
  const readsMetadata = /importlib[._]metadata|importlib import metadata|get_distribution\(/.test(versionCode);
  return { isNative, env: isFromGit ? PRETENDED_VERSION : '', isNeeded: isNative || isFromGit || readsMetadata };
}

function installSteps(project: Project, parts: readonly Part[], suite: SuiteNeeds, isAgain: boolean): string[] {
  const byPip = pipSteps(parts, suite, isAgain);
  const [first] = parts.filter(({ isPackage, runtime, tests }) => isPackage || runtime.length + tests.length > 0);
  const isOnlyLock = first?.folder === '' || parts.length === 2;
  const byLock = first && isOnlyLock && lockedInstall(project, first, isAgain);
  // A lock file may be stale, or name a host that cannot be reached where a mirror can.
  if (!byLock) return byPip.map((step) => titled(`pip install ${PIP_ARGUMENTS.exec(step)?.[1] ?? ''}`, step));
  const fallback = byPip.map((step) => `{ ${step}; }`).join(' && ') || 'false';
  return [titled(byLock.includes('uv sync') ? 'uv sync' : 'poetry install', `${byLock} || { ${fallback}; }`)];
}

function lockedInstall(
  project: Project,
  { folder, name, pyproject, extras, build }: Part,
  isAgain: boolean,
): string | null {
  const enter = folder && `cd ${shellQuote(`./${folder}`)} && `;
  const groups = testGroupsIn(pyproject, 'dependency-groups');
  if (project.has(posix.join(folder, 'uv.lock'))) {
    const options = [
      ...(isAgain ? [] : ['--frozen']),
      ...(isAgain && build.isNative ? [`--reinstall-package=${name}`] : []),
      ...(at(pyproject, 'tool.uv.dev-dependencies') ? ['dev', ...groups] : groups).map((group) => `--group=${group}`),
      ...extras.map((extra) => `--extra=${extra}`),
    ];
    const sync = 'uv sync --inexact --all-packages --no-default-groups --no-cache --compile-bytecode';
    const place = `UV_PROJECT_ENVIRONMENT="${VIRTUALENV}" UV_PYTHON="${VIRTUALENV}/bin/python"`;
    return withTool('uv', `${enter}${build.env}${place} ${sync} ${words(options)}`);
  }
  if (!project.has(posix.join(folder, 'poetry.lock'))) return null;
  const options = [
    ...[...groups, ...testGroupsIn(pyproject, 'tool.poetry.group')].map((group) => `--with=${group}`),
    ...extras.map((extra) => `--extras=${extra}`),
  ];
  const relock = isAgain ? '{ poetry check --lock || poetry lock --no-cache; } && ' : '';
  return withTool(
    'poetry',
    `${enter}${relock}${build.env}poetry install --no-interaction --no-cache --compile ${words(options)}`,
  );
}

/** The tests' wishes come first and the project last, so that neither its needs nor its own source lose to theirs. */
function pipSteps(parts: readonly Part[], suite: SuiteNeeds, isAgain: boolean): string[] {
  const own = new Set(parts.flatMap(({ name }) => name || []));
  const isForeign = (requirement: string) => !own.has(nameOf(requirement)) && !requirement.startsWith('.');
  const isChore = (name: string) => CHORES.test(name) && !suite.imports.has(name) && !suite.aids.includes(name);
  const wanted = new Set(parts.flatMap(({ tests }) => tests).filter((one) => isForeign(one) && !isChore(nameOf(one))));
  const testFiles = parts.flatMap(({ requirementsFiles }) => requirementsFiles.tests);
  return [
    ...(wanted.size > 0 ? [installEach([...wanted])] : []),
    ...(isAgain ? testFiles.map((path) => `${PIP_INSTALL} -r ${shellQuote(path)} || true`) : []),
    ...parts.flatMap((part) => runtimeInstall(part, part.runtime.filter(isForeign))),
    ...editableInstall(parts.filter(({ isPackage }) => isPackage)),
  ];
}

function runtimeInstall({ folder, requirementsFiles, build, isPackage }: Part, requirements: string[]): string[] {
  const files = requirementsFiles.runtime.flatMap((path) => ['-r', posix.relative(folder, path)]);
  if (files.length === 0) return requirements.length > 0 ? [`${PIP_INSTALL} ${words(requirements)}`] : [];
  const fromFiles = `(cd ${shellQuote(`./${folder}`)} && ${build.env}${PIP_INSTALL} ${words(files)})`;
  // A package says elsewhere what it needs, and its requirements.txt is often its developers' tool box.
  return [isPackage && requirements.length > 0 ? `${fromFiles} || ${installEach(requirements)}` : fromFiles];
}

function editableInstall(packages: readonly Part[]): string[] {
  if (packages.length === 0) return [];
  const env = packages.find(({ build }) => build.env)?.build.env ?? '';
  const install = (target: (part: Part) => string) =>
    `${env}${PIP_INSTALL} ${words(packages.flatMap((part) => ['-e', target(part)]))}`;
  const plain = install(({ folder }) => `./${folder}`);
  const attempts = new Set([
    install(({ folder, extras }) => `./${folder}${extras.length > 0 ? `[${extras}]` : ''}`),
    plain,
  ]);
  if (packages.some(({ hasHiddenDependencies }) => hasHiddenDependencies)) return [[...attempts].join(' || ')];
  if (packages.some(({ build }) => build.isNative)) return [plain];
  return [`${plain} || ${ifRegistryAnswers('echo "The project is imported from its folder."')}`];
}

/** Whatever was declared is there by now, at its own version. A pytest that is too old for this Python is replaced. */
function supply(aids: readonly string[]): string[] {
  const mend = aids.includes('pytest') ? ` && { python3 -m pytest --version || ${PIP_INSTALL} --upgrade pytest; }` : '';
  return aids.length > 0
    ? [titled(`pip install ${aids.join(' ')}`, `{ ${areInstalled(aids)} 2>/dev/null || ${installEach(aids)}; }${mend}`)]
    : [];
}

function areInstalled(names: readonly string[]): string {
  return `python3 -c 'import importlib.metadata as m, sys; [m.version(name) for name in sys.argv[1:]]' ${words(names)}`;
}
