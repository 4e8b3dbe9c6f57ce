import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { folderOf, type TestFile } from '../../support/trees.js';

const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };
const SETTINGS = ['user.name=Test', 'user.email=test@example.com', 'protocol.file.allow=always'];

export const link = (content: string): TestFile => ({ mode: '120000', content });
export const executable = (content: string): TestFile => ({ mode: '100755', content });

/** Git as a user runs it: the second opinion on the adapter. */
export function gitBytes(folder: string, args: string[], input: Buffer | string = ''): Buffer {
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...settings, ...args], { cwd: folder, env: ENV, input, stdio: 'pipe' });
}

export function git(folder: string, ...args: string[]): string {
  return gitBytes(folder, args).toString().trim();
}

export function commitAll(folder: string): string {
  git(folder, 'add', '--all', '--force');
  git(folder, 'commit', '--allow-empty', '--message', 'Change things');
  return git(folder, 'rev-parse', 'HEAD');
}

/** A repository with one commit, on `trunk`. */
export async function repositoryOf(files: Record<string, TestFile>): Promise<string> {
  const folder = await folderOf(files);
  git(folder, 'init', '--initial-branch=trunk');
  commitAll(folder);
  return folder;
}

/** Commits a pointer to a submodule that is not checked out. */
export function commitGitlink(folder: string, path: string, commit: string): void {
  git(folder, 'update-index', '--add', '--cacheinfo', `160000,${commit},${path}`);
  git(folder, 'commit', '--message', 'Point at a submodule');
}

export async function textsOf(tree: BaseTree): Promise<Record<string, string>> {
  const texts: Record<string, string> = {};
  for await (const { path, bytes } of tree.files()) texts[path] = bytes.toString();
  return texts;
}

export async function withEnv<T>(variables: Record<string, string>, work: () => Promise<T>): Promise<T> {
  const original = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, original);
  }
}

/** A PATH whose `git` notes each call, runs the shell code in `before`, and then is the real one. */
export async function watchedGit(before = '') {
  const script = `#!/bin/sh\necho "$GIT_DIR $*" >> "$0.log"\n${before}\nPATH="\${PATH#*:}" exec git "$@"\n`;
  const folder = await folderOf({ git: executable(script) });
  const calls = () => readFileSync(join(folder, 'git.log'), 'utf8').trimEnd().split('\n');
  return {
    env: { PATH: `${folder}${delimiter}${process.env.PATH}` },
    calls,
    scratchFolder() {
      const folder = /^\S*patchpilot-\S+/m.exec(calls().join('\n'))?.[0];
      if (!folder) throw new Error('Git never ran in a scratch folder.');
      return folder;
    },
  };
}

/** Every file, link and folder under the folder, with its permissions, its content and the time it was written. */
export function stateOfDisk(folder: string): Record<string, unknown> {
  const stateOf = (path: string) => {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return stateOfDisk(path);
    return [stats.mode, stats.mtimeMs, stats.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, 'latin1')];
  };
  return Object.fromEntries(readdirSync(folder).map((name) => [name, stateOf(join(folder, name))]));
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}
