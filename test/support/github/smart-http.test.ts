import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, it } from '@jest/globals';
import { cleanUp, gitClient, startTrial, tempFolder } from './trial.js';

afterEach(cleanUp);

async function start() {
  const trial = await startTrial();
  const folder = await tempFolder();
  return { ...trial, folder, git: gitClient(folder, trial.token) };
}

describe('git over HTTP', () => {
  it.each(['0', '2'])('serves a shallow clone in protocol version %s', async (version) => {
    const { repo, git, folder } = await start();
    await repo.commit('main', { 'a.txt': 'new\n' });
    await git('-c', `protocol.version=${version}`, 'clone', '--depth=1', repo.cloneUrl, '.');
    expect(await readFile(join(folder, 'a.txt'), 'utf8')).toBe('new\n');
    expect((await git('rev-list', '--count', 'HEAD')).stdout).toBe('1');
  });

  it('serves a commit by its sha, and says so when there is none', async () => {
    const { repo, git, shaOf } = await start();
    const older = await shaOf('main');
    await repo.commit('main', { x: '1' });
    await git('init');
    await git('fetch', '--depth=1', repo.cloneUrl, older);
    expect((await git('rev-parse', 'FETCH_HEAD')).stdout).toBe(older);
    await expect(git('fetch', repo.cloneUrl, 'f'.repeat(40))).rejects.toThrow('not our ref');
  });

  it("has a fork's pull request only under refs/pull", async () => {
    const { repo, git } = await start();
    await repo.openPullRequest({ title: 'Fix', files: { x: '1' }, by: 'ada', fromFork: true });
    const { stdout } = await git('ls-remote', '--refs', repo.cloneUrl);
    expect(stdout.match(/refs\/.*/g)).toEqual(['refs/heads/main', 'refs/pull/1/head']);
  });

  it('reads a compressed request', async () => {
    const { repo, token } = await start();
    const authorization = `Basic ${btoa(`x-access-token:${token}`)}`;
    const response = await fetch(`${repo.cloneUrl}/git-upload-pack`, {
      method: 'POST',
      headers: { authorization, 'git-protocol': 'version=2', 'content-encoding': 'gzip' },
      body: gzipSync('0014command=ls-refs\n0000'),
    });
    expect(await response.text()).toContain('refs/heads/main');
  });

  it('wants a live token, as the password of x-access-token, that covers the repository', async () => {
    const { github, repo, git, folder, token } = await start();
    const other = await github.createRepository({ owner: 'rival' });
    await expect(git('ls-remote', other.cloneUrl)).rejects.toThrow('Repository not found');
    await expect(gitClient(folder, token, 'ada')('ls-remote', repo.cloneUrl)).rejects.toThrow();
    github.advanceClock(3_600_000);
    await expect(git('ls-remote', repo.cloneUrl)).rejects.toThrow();
    expect(github.requests.map(({ status }) => status)).toEqual([404, 401, 401]);
  });

  it('takes no push', async () => {
    const { repo, git } = await start();
    await git('clone', repo.cloneUrl, '.');
    await expect(git('push', 'origin', 'main:other')).rejects.toThrow('403');
  });

  it('fails when told to', async () => {
    const { github, repo, git } = await start();
    github.fail({ path: /info\/refs$/, status: 503 });
    await expect(git('ls-remote', repo.cloneUrl)).rejects.toThrow('503');
    expect((await git('ls-remote', repo.cloneUrl)).stdout).toContain('refs/heads/main');
  });
});
