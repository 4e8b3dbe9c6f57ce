import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

/** Variables that name the folder in which one tool is installed. */
export const INSTALLATIONS = [
  'ASDF_DIR',
  'CONDA_PREFIX',
  'GOROOT',
  'GRADLE_HOME',
  'JAVA_HOME',
  'M2_HOME',
  'MAVEN_HOME',
  'MY_RUBY_HOME',
  'RUBY_ROOT',
  'VIRTUAL_ENV',
];

/** What version managers look for under HOME unless a variable says otherwise. Commands get another HOME, so it has to. */
export const VERSION_MANAGERS = {
  ASDF_DATA_DIR: '.asdf',
  GOENV_ROOT: '.goenv',
  JENV_ROOT: '.jenv',
  MISE_DATA_DIR: '.local/share/mise',
  NODENV_ROOT: '.nodenv',
  NVM_DIR: '.nvm',
  PHPENV_ROOT: '.phpenv',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  VOLTA_HOME: '.volta',
};

const HOME_FOLDERS = { ...VERSION_MANAGERS, MISE_CONFIG_DIR: '.config/mise', PYTHONUSERBASE: '.local' };
const USER_GEM_FOLDERS = ['.gem/ruby', '.local/share/gem/ruby'];

// CARGO_HOME, GOPATH, GEM_HOME and the like are left out: installs write there, and must write in the sandbox's HOME.
const PASSED_ON = [
  /^(PATH|USER|LOGNAME|TZ|LANG|LANGUAGE)$/,
  /^LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)$/,
  /^(NVM_BIN|RUSTUP_TOOLCHAIN|PHPRC|PHP_INI_SCAN_DIR)$/,
  /^((PY|RB|NOD|GO|J|PHP)ENV|(ASDF|MISE)_[A-Z]+)_VERSION$/,
];

function gemPath({ HOME, GEM_HOME, GEM_PATH }: NodeJS.ProcessEnv): string | undefined {
  const own = (HOME ? USER_GEM_FOLDERS.map((folder) => join(HOME, folder)) : [])
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((version) => join(folder, version)));
  const folders = [GEM_HOME, ...(GEM_PATH?.split(delimiter) ?? []), ...own].filter(Boolean);
  // After a final delimiter, RubyGems adds its usual folders.
  return folders.length > 0 ? [...new Set(folders), ''].join(delimiter) : undefined;
}

/** The part of the user's environment that finds their tools, and nothing that holds a key or steers a runner. */
export function toolEnv(env: NodeJS.ProcessEnv, dependenciesFrom: string | undefined): Record<string, string> {
  const isPassedOn = (name: string) => INSTALLATIONS.includes(name) || PASSED_ON.some((rule) => rule.test(name));
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => isPassedOn(name)));
  for (const [name, folder] of Object.entries(HOME_FOLDERS)) {
    const usual = env.HOME && join(env.HOME, folder);
    kept[name] = env[name] ?? (usual && existsSync(usual) ? usual : undefined);
  }
  kept.GEM_PATH = gemPath(env);
  const venv = dependenciesFrom && resolve(dependenciesFrom, '.venv');
  if (venv && existsSync(join(venv, 'bin'))) {
    kept.VIRTUAL_ENV = venv;
    kept.PATH = [join(venv, 'bin'), kept.PATH ?? '/usr/bin:/bin'].join(delimiter);
  }
  return Object.fromEntries(Object.entries(kept).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** The checkout's `node_modules`, if it has one. */
export function modulesOf(dependenciesFrom: string | undefined): string | null {
  const modules = dependenciesFrom && resolve(dependenciesFrom, 'node_modules');
  return modules && existsSync(modules) ? modules : null;
}
