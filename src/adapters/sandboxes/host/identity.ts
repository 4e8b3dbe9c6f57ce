import { stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { modulesOf, toolEnv } from './env.js';
import type { HostOptions } from './sandbox.js';

const PROGRAMS = ['node', 'python3', 'python', 'go', 'cargo', 'java', 'cc', 'cmake', 'ruby', 'php'];

/** Where a version manager notes its default version: its shims stay the same when that changes. */
const DEFAULT_VERSIONS = {
  GOENV_ROOT: 'version',
  JENV_ROOT: 'version',
  MISE_CONFIG_DIR: 'config.toml',
  NODENV_ROOT: 'version',
  PHPENV_ROOT: 'version',
  PYENV_ROOT: 'version',
  RBENV_ROOT: 'version',
  RUSTUP_HOME: 'settings.toml',
  VOLTA_HOME: 'tools/user/platform.json',
};

/** What an image's hash is to a container: it changes when an install on this machine would give something else. */
export async function hostIdentity({ env, dependenciesFrom }: HostOptions): Promise<unknown> {
  const tools = toolEnv(env, dependenciesFrom);
  const files = [
    ...(tools.PATH?.split(delimiter) ?? []).flatMap((folder) => PROGRAMS.map((name) => join(folder, name))),
    ...Object.entries(DEFAULT_VERSIONS).flatMap(([name, file]) => (tools[name] ? [join(tools[name], file)] : [])),
  ];
  const stamp = (path: string) =>
    stat(path).then(
      ({ size, mtimeMs }) => [size, mtimeMs],
      () => null,
    );
  return {
    machine: [process.platform, process.arch, process.getuid?.()],
    // Relocation changes only the last name of a sandbox's path.
    temporaryFolder: tmpdir(),
    tools: Object.entries(tools).sort(),
    stamps: await Promise.all(files.map(stamp)),
    dependenciesFrom: dependenciesFrom && [resolve(dependenciesFrom), modulesOf(dependenciesFrom)],
  };
}
