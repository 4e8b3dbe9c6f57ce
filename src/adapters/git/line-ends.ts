import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parentFolders } from '../../core/paths.js';
import { type Git, lineOf, recordsOf } from './git.js';
import { findRepository } from './user-repository.js';

// Git is asked what it would do, and never to do it: its own conversion also runs the filters that a repository names.

/** Windows takes 32,000 characters for a whole command line. Past this, git is asked about every file. */
const MAX_PATHSPEC_CHARACTERS = 8000;
const EOL_RECORD = /^i\/(\S*)\s+w\/(\S*)\s+attr\/([^\t]*?) *\t(.*)$/s;

type AutoCrlf = 'true' | 'input' | 'false';

export const hasCrlf = (bytes: Buffer) => bytes.includes('\r\n');

export function toLf(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

/** Of these files of the folder, those whose CRLF git would commit as LF. */
export function committedWithLf(root: string, paths: readonly string[], signal?: AbortSignal): Promise<Set<string>> {
  return chooseByRepository(root, paths, signal, async (git, names) => {
    const pathspecs = names.map((name) => `:(literal)${name}`);
    const [autoCrlf, listed] = await Promise.all([
      autoCrlfOf(git),
      git.run([
        ...['ls-files', '-z', '--eol', '--cached', '--others', '--exclude-standard', '--'],
        ...(pathspecs.join(' ').length <= MAX_PATHSPEC_CHARACTERS ? pathspecs : []),
      ]),
    ]);
    return recordsOf(listed).flatMap((record) => {
      const [, inIndex, onDisk, attributes = '', name = ''] = EOL_RECORD.exec(record) ?? [];
      const [text] = (attributes || (autoCrlf === 'false' ? '-text' : 'text=auto')).split(' ');
      const isText = text === 'text' || (text === 'text=auto' && onDisk !== '-text');
      // A file that was committed with CRLF stays so until somebody renormalises it.
      return isText && inIndex !== 'crlf' && inIndex !== 'mixed' ? [name] : [];
    });
  });
}

/** Of these text files, which need not exist, those that git would check out with CRLF. */
export function checkedOutWithCrlf(
  root: string,
  paths: readonly string[],
  platform: NodeJS.Platform,
): Promise<Set<string>> {
  return chooseByRepository(root, paths, undefined, async (git, names) => {
    const [autoCrlf, usualEol, listed] = await Promise.all([
      autoCrlfOf(git),
      git.run(['config', '--default=native', '--get', 'core.eol']).then((value) => lineOf(value).toLowerCase()),
      git.run(['check-attr', '-z', '--stdin', 'text', 'eol'], names.map((name) => `${name}\0`).join('')),
    ]);
    // Each answer is three records: the name, the attribute and its value.
    const values = recordsOf(listed).filter((_, index) => index % 3 === 2);
    return names.filter((_, index) => {
      const [text, eol] = values.slice(2 * index, 2 * index + 2);
      if (text === 'unset') return false;
      if (eol === 'lf' || eol === 'crlf') return eol === 'crlf';
      if (autoCrlf !== 'false') return autoCrlf === 'true';
      return text !== 'unspecified' && (usualEol === 'crlf' || (usualEol === 'native' && platform === 'win32'));
    });
  });
}

async function autoCrlfOf(git: Git): Promise<AutoCrlf> {
  // `input` is the one value that is no boolean.
  const { ok, stdout } = await git.attempt(['config', '--type=bool', '--default=false', '--get', 'core.autocrlf']);
  return ok ? (lineOf(stdout) as AutoCrlf) : 'input';
}

/** A submodule has settings of its own, so each repository is asked about its own files, by their names in it. */
async function chooseByRepository(
  root: string,
  paths: readonly string[],
  signal: AbortSignal | undefined,
  choose: (git: Git, names: string[]) => Promise<string[]>,
): Promise<Set<string>> {
  const nested = new Set([...new Set(paths.flatMap(parentFolders))].filter((at) => existsSync(join(root, at, '.git'))));
  const namesByPrefix = new Map<string, string[]>();
  for (const path of paths) {
    const folder = parentFolders(path).findLast((parent) => nested.has(parent));
    const prefix = folder === undefined ? '' : `${folder}/`;
    const names = namesByPrefix.get(prefix) ?? [];
    names.push(path.slice(prefix.length));
    namesByPrefix.set(prefix, names);
  }

  const chosen = new Set<string>();
  for (const [prefix, names] of namesByPrefix) {
    const repository = await findRepository(join(root, prefix), signal);
    if (repository && !repository.isBare)
      for (const name of await choose(repository.git, names)) chosen.add(prefix + name);
  }
  return chosen;
}
