import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const PASSED_ON = [
  /^(PATH|USER|LOGNAME|TZ|LANG|LANGUAGE)$/,
  /^LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)$/,
  /^(VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|NVM_BIN|ASDF_DIR|RUSTUP_TOOLCHAIN)$/,
  /^(PYENV|RBENV|NODENV|(ASDF|MISE)_[A-Z]+)_VERSION$/,
];

/** What tools look for under HOME unless a variable says otherwise. Commands get another HOME, so it has to. */
const HOME_FOLDERS = {
  ASDF_DATA_DIR: '.asdf',
  MISE_CONFIG_DIR: '.config/mise',
  MISE_DATA_DIR: '.local/share/mise',
  NODENV_ROOT: '.nodenv',
  NVM_DIR: '.nvm',
  PYENV_ROOT: '.pyenv',
  PYTHONUSERBASE: '.local',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  VOLTA_HOME: '.volta',
};

/** The part of the user's environment that finds their tools, and nothing that holds a key or steers a runner. */
export function toolEnv(env: NodeJS.ProcessEnv, dependenciesFrom: string | undefined): NodeJS.ProcessEnv {
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.some((rule) => rule.test(name))));
  for (const [name, folder] of Object.entries(HOME_FOLDERS)) {
    const usual = env.HOME && join(env.HOME, folder);
    kept[name] = env[name] ?? (usual && existsSync(usual) ? usual : undefined);
  }
  const venv = dependenciesFrom && resolve(dependenciesFrom, '.venv');
  if (!venv || !existsSync(join(venv, 'bin'))) return kept;
  return { ...kept, VIRTUAL_ENV: venv, PATH: [join(venv, 'bin'), kept.PATH ?? '/usr/bin:/bin'].join(delimiter) };
}
