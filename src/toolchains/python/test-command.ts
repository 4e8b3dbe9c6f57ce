import { posix } from 'node:path';
import { isWithin, parentFolders } from '../../core/paths.js';
import { shellQuote } from '../../core/text.js';
import type { Project } from '../project.js';
import type { Shell } from '../toolchain.js';
import { readDistributions } from './manifests.js';
import { readSuiteNeeds, TEST_MODULE } from './suite.js';
import { words } from './virtualenv.js';

const INTERPRETERS = ['python3', 'python'];
const LOOKUP_TIMEOUT_MS = 60_000;
/** Django's tests need the settings that these scripts give them. */
const DJANGO_SCRIPTS = [
  ['runtests.py'],
  ['tests/runtests.py'],
  ['manage.py', 'test'],
  ['src/manage.py', 'test'],
] as const;

export async function findTestCommand(project: Project, sandbox: Shell): Promise<string> {
  const folders = (await readDistributions(project)).map(({ folder }) => folder);
  const { usesPytest } = await readSuiteNeeds(project, folders);
  const home = homeOfTests(project, folders);
  const modules = project.paths.flatMap((path) =>
    path.endsWith('.py') && path.startsWith(home) ? path.slice(home.length) : [],
  );
  // Ahead of whatever is installed, which may be the user's own checkout.
  const sources = (home ? [''] : folders)
    .map((folder) => posix.join(folder, 'src'))
    .filter((source) => modules.some((path) => isWithin(path, source)) && !modules.includes(`${source}/__init__.py`));
  const django = usesPytest ? null : await findDjangoScript(project, home);
  return [
    home && `cd ${shellQuote(`./${home}`)} && `,
    sources.length > 0 ? `PYTHONPATH=${shellQuote(sources.join(':'))}:$PYTHONPATH ` : '',
    django ?? (await chooseRunner(modules, usesPytest, sandbox)),
  ].join('');
}

export function commandForFiles(files: readonly string[]): string {
  const runner = `$(python3 -c 'import pytest' 2>/dev/null && echo pytest || echo unittest)`;
  return `PYTHONPATH=src:$PYTHONPATH python3 -m ${runner} ${words(files.map((file) => (file.startsWith('-') ? `./${file}` : file)))}`;
}

/** With its last slash: the one project that holds every test, where that is not the root. */
function homeOfTests(project: Project, [, folder, ...others]: readonly string[]): string {
  const tests = project.paths.filter((path) => TEST_MODULE.test(path));
  const holdsAll = folder && others.length === 0 && tests.length > 0 && tests.every((path) => isWithin(path, folder));
  return holdsAll ? `${folder}/` : '';
}

async function findDjangoScript(project: Project, home: string): Promise<string | null> {
  for (const command of DJANGO_SCRIPTS) {
    if (/\bdjango\b/.test(await project.text(home + command[0]))) return `python3 ${command.join(' ')}`;
  }
  return null;
}

async function chooseRunner(modules: readonly string[], usesPytest: boolean, sandbox: Shell): Promise<string> {
  const withPytest = await findInterpreter(sandbox, 'pytest');
  if (withPytest) return `${withPytest} -m pytest${namesForPytest(modules)}`;

  const interpreter = (await findInterpreter(sandbox, 'unittest')) ?? 'python3';
  // unittest would find nothing in pytest's tests and say so calmly. The failing command names what is missing.
  if (usesPytest) return `${interpreter} -m pytest`;
  return words([interpreter, '-m', 'unittest', ...discoveryArguments(modules)]);
}

/** pytest passes over `tests.py`, which unittest finds. */
function namesForPytest(modules: readonly string[]): string {
  const names = modules.filter((path) => TEST_MODULE.test(path)).map((path) => posix.basename(path));
  const hasOnlyThose = names.length > 0 && names.every((name) => /^tests?\.py$/.test(name));
  return hasOnlyThose ? ` -o 'python_files=test*.py *_test.py'` : '';
}

async function findInterpreter(sandbox: Shell, module: string): Promise<string | null> {
  for (const interpreter of INTERPRETERS) {
    const { exitCode } = await sandbox.exec(`${interpreter} -B -c 'import ${module}'`, {
      timeoutMs: LOOKUP_TIMEOUT_MS,
    });
    if (exitCode === 0) return interpreter;
  }
  return null;
}

/** By itself, unittest looks only at `test*.py`, and only in folders that are packages. */
function discoveryArguments(modules: readonly string[]): string[] {
  const tests = modules.filter((path) => TEST_MODULE.test(path));
  const shared = parentFolders(tests[0] ?? '').filter((folder) => tests.every((path) => isWithin(path, folder)));
  const start = shared.findLast((folder) => !modules.includes(`${folder}/__init__.py`));
  const hasOtherNames = tests.some((path) => !posix.basename(path).startsWith('test'));
  const options = [...(start ? ['-s', start] : []), ...(hasOtherNames ? ['-p', '*test*.py'] : [])];
  return options.length > 0 ? ['discover', ...options] : [];
}
