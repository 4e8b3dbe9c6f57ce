import { posix } from 'node:path';
import { isWithin, parentFolders } from '../core/paths.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import { shellQuote } from '../core/text.js';
import type { Project } from './project.js';
import type { Toolchain } from './toolchain.js';

const INTERPRETERS = ['python3', 'python'];
const LOOKUP_TIMEOUT_MS = 60_000;
const TEST_MODULE = /(^|\/)(tests?|test_[^/]*|[^/]*_test)\.py$/;

const SETTINGS_FILES = [
  'pyproject.toml',
  'setup.cfg',
  'tox.ini',
  'ruff.toml',
  '.ruff.toml',
  '.flake8',
  '.isort.cfg',
  '.pre-commit-config.yaml',
];
const LINTERS = [
  { sign: /^(\[tool\.ruff\b|\.?ruff\.toml$)/m, command: 'ruff check --no-fix --no-cache .' },
  { sign: /^\[(tool\.ruff\.)?format\]|id: ruff-format/m, command: 'ruff format --check --no-cache .' },
  { sign: /^\[(tool\.)?flake8\]/m, command: 'flake8' },
  { sign: /^\[tool\.black\]|id: black/m, command: 'black --check .' },
  { sign: /^(\[(tool[.:])?isort\]|\.isort\.cfg$)/m, command: 'isort --check-only .' },
];

export const python: Toolchain = {
  name: 'python',
  image: async () => 'python:3.12',
  install: async () => ({ commands: [], again: [] }),
  installInputs: /^pyproject\.toml$/,
  markerFiles: /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|tox\.ini|pytest\.ini)$/,
  sourceFiles: /\.py$/,
  async findTestCommand(project, sandbox) {
    const modules = project.paths.filter((path) => path.endsWith('.py'));
    const hasSrcLayout = modules.some((path) => isWithin(path, 'src')) && !modules.includes('src/__init__.py');
    return `${hasSrcLayout ? 'PYTHONPATH=src:$PYTHONPATH ' : ''}${await chooseRunner(modules, project, sandbox)}`;
  },
  commandForFiles: (files) =>
    `PYTHONPATH=src:$PYTHONPATH python3 -m pytest ${files.map((file) => shellQuote(`./${file}`)).join(' ')}`,
  lint: {
  async findCommands(project) {
    const files = SETTINGS_FILES.filter((name) => project.has(name));
    // A file's name counts as one of its lines: `ruff.toml` configures ruff by being there.
    const settings = [...files, ...(await Promise.all(files.map(project.text)))].join('\n');
    return LINTERS.filter(({ sign }) => sign.test(settings)).map(({ command }) => command);
  },
  settings: /^(\.?ruff\.toml|\.flake8|\.isort\.cfg)$/,
  },
};

async function chooseRunner(modules: readonly string[], project: Project, sandbox: Sandbox): Promise<string> {
  const withPytest = await findInterpreter(sandbox, 'pytest');
  if (withPytest) return `${withPytest} -m pytest`;

  const interpreter = (await findInterpreter(sandbox, 'unittest')) ?? 'python3';
  const tests = modules.filter((path) => TEST_MODULE.test(path));
  // unittest would find nothing in pytest's tests and say so calmly. The failing command names what is missing.
  if (await needsPytest(tests, project)) return `${interpreter} -m pytest`;
  return [interpreter, '-m', 'unittest', ...discoveryArguments(tests, project)].map(shellQuote).join(' ');
}

async function findInterpreter(sandbox: Sandbox, module: string): Promise<string | null> {
  for (const interpreter of INTERPRETERS) {
    const { exitCode } = await sandbox.exec(`${interpreter} -B -c 'import ${module}'`, {
      timeoutMs: LOOKUP_TIMEOUT_MS,
    });
    if (exitCode === 0) return interpreter;
  }
  return null;
}

async function needsPytest(tests: readonly string[], project: Project): Promise<boolean> {
  for (const path of tests) {
    const code = await project.text(path);
    if (/^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)/m.test(code)) return true;
  }
  return false;
}

/** By itself, unittest looks only at `test*.py`, and only in folders that are packages. */
function discoveryArguments(tests: readonly string[], project: Project): string[] {
  const shared = parentFolders(tests[0] ?? '').filter((folder) => tests.every((path) => isWithin(path, folder)));
  const start = shared.findLast((folder) => !project.has(`${folder}/__init__.py`));
  const hasOtherNames = tests.some((path) => !posix.basename(path).startsWith('test'));
  const options = [...(start ? ['-s', start] : []), ...(hasOtherNames ? ['-p', '*test*.py'] : [])];
  return options.length > 0 ? ['discover', ...options] : [];
}
