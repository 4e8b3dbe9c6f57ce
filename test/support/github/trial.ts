// Set-up shared by the stand-in's own tests.
import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { type GitHubOptions, type RepositoryOptions, startGitHub } from './index.js';

export const FULL_GRANT = {
  metadata: 'read',
  contents: 'write',
  issues: 'write',
  pull_requests: 'write',
  checks: 'write',
  actions: 'read',
  statuses: 'read',
} as const;

const cleanUps: (() => Promise<unknown>)[] = [];

export function onCleanUp(step: () => Promise<unknown>): void {
  cleanUps.push(step);
}

/** For `afterEach`. */
export async function cleanUp(): Promise<void> {
  await Promise.all(cleanUps.splice(0).map((step) => step()));
}

export async function tempFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'github-trial-'));
  onCleanUp(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** A stand-in with one repository, and a client that has no retries or other manners to hide a reply. */
export async function startTrial(options: GitHubOptions & RepositoryOptions = {}) {
  const github = await startGitHub({ permissions: FULL_GRANT, ...options });
  onCleanUp(github.stop);
  const repo = await github.createRepository({ files: { 'a.txt': 'a\n', 'lib/b.txt': 'b\n' }, ...options });
  const token = repo.issueToken();

  /** `route` is like `GET /app`; without the leading slash, its path is below the repository's. */
  async function call(route: string, body?: unknown, credential = token) {
    const [method, path = ''] = route.split(' ');
    const below = `/repos/${repo.owner}/${repo.name}${path && '/'}${path}`;
    const response = await fetch(github.url + (path.startsWith('/') ? path : below), {
      method,
      redirect: 'manual',
      headers: credential ? { authorization: `Bearer ${credential}` } : {},
      body: JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: JSON.parse((await response.text()) || 'null') };
  }

  const shaOf = async (revision: string) => (await repo.git('rev-parse', revision)).trim();
  return { github, repo, token, call, shaOf };
}

/** Runs git as a client of the stand-in. */
export function gitClient(cwd: string, token: string, user = 'x-access-token') {
  const header = `http.extraHeader=Authorization: Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`;
  const env = {
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    LC_ALL: 'C',
  };
  return (...args: string[]) => execa('git', ['-c', header, ...args], { cwd, env });
}
