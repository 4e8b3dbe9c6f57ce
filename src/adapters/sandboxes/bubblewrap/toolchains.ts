import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { INSTALLATIONS, VERSION_MANAGERS } from '../host/env.js';

/** What programs in `bin` need from beside it. The rest of a prefix may be anything: a project, with its keys. */
const PREFIX_PARTS = ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
/** Any of these shows that a prefix holds one tool and nothing else: Go, a JDK, Maven, Ruby's gems, Composer's. */
const SIGNS_OF_ONE_TOOL = ['pkg/tool', 'lib/jvm.cfg', 'bin/m2.conf', 'specifications', 'composer/installed.json'];

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function realPathOf(path: string): string | null {
  try {
    return realpathSync.native(path);
  } catch {
    return null;
  }
}

/** What must be visible for the programs in a folder to work. */
function needsOf(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  if (basename(prefix) === 'node_modules') return [prefix];
  if (basename(folder) !== 'bin' || prefix === home) return [folder];
  if (SIGNS_OF_ONE_TOOL.some((sign) => existsSync(join(prefix, sign)))) return [prefix];
  // ~/.local/share is where applications keep their data, key rings among them.
  const parts = basename(prefix) === '.local' ? ['lib'] : PREFIX_PARTS;
  return [folder, ...parts.map((part) => join(prefix, part))];
}

/** Where the programs that are links lead, at the first step and at the last. */
function linkedPrograms(folder: string): string[] {
  return namesIn(folder).flatMap((name) => {
    try {
      const path = join(folder, name);
      const first = resolve(folder, readlinkSync(path));
      const stats = statSync(path);
      return stats.isFile() && stats.mode & 0o111 ? [first, realpathSync.native(path)] : [];
    } catch {
      return [];
    }
  });
}

/** The files and folders that hold the tools which these variables find. Some may not exist, or not be fit to show. */
export function toolchainPaths(tools: Record<string, string>, programs: string[], home: string): string[] {
  const listed = (value = '') =>
    value
      .split(delimiter)
      .filter(isAbsolute)
      .map((path) => resolve(path));
  const folders = [...new Set(listed(tools.PATH))];
  const linked = [...programs, ...folders.flatMap(linkedPrograms)];
  const ownFolders = new Set(linked.map(dirname).filter((folder) => basename(folder) === 'bin'));
  const named = [...INSTALLATIONS, ...Object.keys(VERSION_MANAGERS), 'GEM_PATH'].flatMap((name) => listed(tools[name]));
  return [
    ...named,
    ...[...folders, ...ownFolders].flatMap((folder) => needsOf(folder, home)),
    // A virtualenv's interpreter is a link in its turn.
    ...[...ownFolders]
      .filter((folder) => existsSync(join(folder, '../pyvenv.cfg')))
      .flatMap((folder) => {
        const python = realPathOf(join(folder, 'python'));
        return python ? needsOf(dirname(python), home) : [];
      }),
    ...linked,
  ];
}
