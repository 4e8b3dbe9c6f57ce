import { stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { PatchPilotError } from '../../core/errors.js';
import { type Git, gitIn, lineOf, outputOf, recordsOf } from './git.js';
import { configEnvironment } from './scratch.js';

/** The repository that a folder lies in. */
export interface UserRepository {
  git: Git;
  /** The folder's path in it, with a final slash; empty at the root. */
  prefix: string;
  isBare: boolean;
}

const USER_VARIABLE = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;

/** Those that say where the user's configuration is, or are part of it. */
export function userVariables(): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => USER_VARIABLE.test(name)));
}

/** Git with the user's configuration, which says what they ignore. Only for commands that write nothing. */
export function userGit(folder: string, signal?: AbortSignal): Git {
  const env = userVariables();
  // Git distrusts another owner's repository, as in a container's mount, because its configuration can name programs.
  // With hooks, fsmonitor and all protocols off, the commands used here run none.
  const trust = configEnvironment([['safe.directory', '*']], Number(env.GIT_CONFIG_COUNT) || 0);
  return gitIn(folder, { ...env, ...trust }, signal);
}

export async function findRepository(folder: string, signal?: AbortSignal): Promise<UserRepository | null> {
  const git = userGit(folder, signal);
  const result = await git.attempt(['rev-parse', '--is-inside-git-dir', '--show-prefix']);
  if (/not a git repository/.test(result.stderr)) return null;
  if (/dubious ownership|unsafe repository/.test(result.stderr)) {
    throw new PatchPilotError(
      'source_failed',
      `The repository at ${folder} belongs to another user, so git will not read it.`,
      'Run PatchPilot as its owner, or allow it with `git config --global --add safe.directory <its root>`.',
    );
  }
  const [isBare, ...prefix] = lineOf(outputOf(result)).split('\n');
  return { git, prefix: prefix.join('\n'), isBare: isBare === 'true' };
}

/** The object that a name such as `HEAD^{tree}` stands for, if any. */
export async function resolveName(git: Git, name: string): Promise<string | null> {
  const { ok, stdout } = await git.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', name]);
  return ok ? lineOf(stdout) : null;
}

/** The branch that a revision names, if it names one. */
export async function branchOf(git: Git, revision: string): Promise<string | null> {
  const args =
    revision === 'HEAD'
      ? ['symbolic-ref', '--quiet', 'HEAD']
      : ['rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', revision];
  return /^refs\/heads\/(.+)/.exec((await git.attempt(args)).stdout.toString())?.[1] ?? null;
}

export async function remoteUrls({ git }: UserRepository): Promise<string[]> {
  const { stdout } = await git.attempt(['config', '-z', '--get-regexp', '^remote\\..*\\.url$']);
  return recordsOf(stdout).map((record) => record.slice(record.indexOf('\n') + 1));
}

export async function readFlag(git: Git, key: string, byDefault: boolean): Promise<boolean> {
  return lineOf(await git.run(['config', '--type=bool', `--default=${byDefault}`, '--get', key])) === 'true';
}

/** Git notes when a file system cannot hold the executable bit, as on Windows. It then goes by its index. */
export function trustsExecutableBit(git: Git): Promise<boolean> {
  return readFlag(git, 'core.fileMode', process.platform !== 'win32');
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isDirectory() ?? false;
}

/** The folder's absolute path. */
export async function requireFolder(folder: string): Promise<string> {
  if (await isFolder(folder)) return resolve(folder);
  throw new PatchPilotError('usage', `There is no folder at ${folder}.`, "Give the path of the project's folder.");
}

/** Whether the file is in the index of the repository that it lies in. */
export async function isTracked(file: string): Promise<boolean> {
  const folder = dirname(resolve(file));
  const repository = (await isFolder(folder)) ? await findRepository(folder) : null;
  if (!repository || repository.isBare) return false;
  // Where case is ignored, opening `.env` reads a tracked `.ENV`.
  const magic = (await readFlag(repository.git, 'core.ignoreCase', false)) ? 'literal,icase' : 'literal';
  return (await repository.git.run(['ls-files', '--', `:(${magic})${basename(file)}`])).length > 0;
}
