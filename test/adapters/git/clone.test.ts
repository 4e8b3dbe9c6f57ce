import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterEach, describe, expect, it } from '@jest/globals';
import { type CloneOptions, cloneSource } from '../../../src/adapters/git/clone.js';
import { folderOf, treeFrom } from '../../support/trees.js';
import {
  commitAll,
  commitGitlink,
  executable,
  git,
  link,
  repositoryOf,
  stateOfDisk,
  textsOf,
  watchedGit,
  withEnv,
  writeFiles,
} from './real-git.js';

const TOKEN = 'ghs_CANARY123';
const CREDENTIALS = Buffer.from(`x-access-token:${TOKEN}`).toString('base64');
const ANY_SECRET = new RegExp(`${TOKEN}|${CREDENTIALS}`);

const servers: Server[] = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

async function serve(listener: RequestListener) {
  const requests: IncomingHttpHeaders[] = [];
  const server = createServer(listener).on('request', ({ headers }) => requests.push(headers));
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { server, requests, origin, url: `${origin}/app.git` };
}

/** Git's smart HTTP protocol, for those who have the token. */
function servePrivately(folder: string) {
  return serve((request, response) => {
    if (request.headers.authorization !== `Basic ${CREDENTIALS}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
      return;
    }
    const isGreeting = request.method === 'GET';
    const child = spawn(
      'git',
      ['upload-pack', '--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : []), folder],
      {
        env: { PATH: process.env.PATH, GIT_PROTOCOL: 'version=2' },
      },
    );
    response.setHeader('content-type', `application/x-git-upload-pack-${isGreeting ? 'advertisement' : 'result'}`);
    if (!isGreeting) request.pipe(child.stdin);
    child.stdout.pipe(response);
  });
}

const clone = (options: Pick<CloneOptions, 'url'> & Partial<CloneOptions>) =>
  treeFrom(cloneSource({ ref: 'refs/heads/trunk', token: TOKEN, ...options }));

describe('cloneSource', () => {
  it('fetches the exact bytes and modes of one commit, without history', async () => {
    const files = { '.gitattributes': 'a.txt export-ignore export-subst', 'a.txt': '$Format:%H$\r\n' };
    const folder = await repositoryOf({ ...files, run: executable('#!'), to: link('../outside') });
    const [first, commit] = [git(folder, 'rev-parse', 'HEAD'), commitAll(folder)];
    const [{ url }, watched] = [await servePrivately(folder), await watchedGit()];

    const tree = await withEnv(watched.env, () => clone({ url }));

    expect(await textsOf(tree)).toEqual({ ...files, run: '#!', to: '../outside' });
    expect([tree.entries.get('run')?.mode, tree.entries.get('to')?.mode]).toEqual(['100755', '120000']);
    expect(tree.base).toEqual({
      tree: git(folder, 'rev-parse', 'HEAD^{tree}'),
      commit,
      branch: 'trunk',
      description: `trunk at ${commit.slice(0, 7)}`,
      notes: [],
    });
    expect(() => git(watched.scratchFolder(), '--git-dir=.', 'cat-file', '-e', first)).toThrow();
  });

  it.each([
    ['refs/heads/sürüm/#4+rc', 'sürüm/#4+rc'],
    ['refs/heads/-x', '-x'],
    ['refs/pull/12/head', null],
  ])('fetches %s', async (ref, branch) => {
    const folder = await repositoryOf({ a: 'a' });
    const commit = git(folder, 'rev-parse', 'HEAD');
    git(folder, 'update-ref', ref, commit);
    commitAll(folder);
    expect((await clone({ url: (await servePrivately(folder)).url, ref })).base).toMatchObject({ commit, branch });
  });

  it('fetches a given commit after its branch has moved on', async () => {
    const folder = await repositoryOf({ a: 'first' });
    const commit = git(folder, 'rev-parse', 'HEAD');
    writeFiles(folder, { a: 'second' });
    commitAll(folder);
    expect(await textsOf(await clone({ url: (await servePrivately(folder)).url, commit }))).toEqual({ a: 'first' });
  });

  it('says which submodules and large files are absent', async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;
    const folder = await repositoryOf({ 'model.bin': pointer });
    commitGitlink(folder, 'vendor/lib', '1'.repeat(40));

    const tree = await clone({ url: (await servePrivately(folder)).url });
    expect([...tree.entries.keys()]).toEqual(['model.bin']);
    expect(tree.submodules).toEqual(['vendor/lib']);
    expect(tree.base.notes).toEqual([expect.stringContaining('vendor/lib'), expect.stringMatching(/LFS.*model\.bin/)]);
  });

  it.each([{}, { commit: '1'.repeat(40) }])('says that a repository has no commits (%j)', async (options) => {
    const folder = await folderOf({});
    git(folder, 'init');
    const { url } = await servePrivately(folder);
    await expect(clone({ url, ...options })).rejects.toMatchObject({ code: 'repository_empty' });
  });

  it.each([
    [{ ref: 'refs/heads/gone' }, 'has no refs/heads/gone'],
    [{ commit: '1'.repeat(40) }, 'has no commit 1111'],
    [{ ref: 'refs/heads/*' }, 'not the full name of a ref'],
    [{ commit: 'abc123' }, 'not the full name of a commit'],
    [{ token: 'expired' }, 'refused the token'],
  ])('explains a failure with %j', async (options, reason) => {
    const { url } = await servePrivately(await repositoryOf({ a: 'a' }));
    await expect(clone({ url, ...options })).rejects.toMatchObject({
      code: 'source_failed',
      message: expect.stringContaining(reason),
    });
  });

  it("goes through the operator's proxy, and ignores the rest of their configuration", async () => {
    const proxy = await servePrivately(await repositoryOf({ a: 'a' }));
    const origin = await serve((_, response) => response.writeHead(500).end());
    const config = `[http]\nproxy=${proxy.origin}\nextraHeader=X-Mine: 1\n[url "${origin.origin}/"]\ninsteadOf=http://\n`;
    const env = { HOME: await folderOf({ '.gitconfig': config }), no_proxy: '', NO_PROXY: '' };

    expect(await textsOf(await withEnv(env, () => clone({ url: origin.url })))).toEqual({ a: 'a' });
    expect(proxy.requests.filter((headers) => headers['x-mine'])).toEqual([]);
  });

  it('stops at the signal while the server is silent, and leaves nothing behind', async () => {
    const [{ url, server }, watched] = [await serve(() => {}), await watchedGit()];
    const controller = new AbortController();
    const reason = new Error('Cancelled');
    server.on('request', () => controller.abort(reason));

    const source = cloneSource({ url, ref: 'refs/heads/trunk' });
    await expect(withEnv(watched.env, () => source(controller.signal))).rejects.toBe(reason);
    expect(existsSync(watched.scratchFolder())).toBe(false);
  });
});

describe('the token', () => {
  it('is in no argument, file or trace', async () => {
    const [{ url }, watched] = [await servePrivately(await repositoryOf({ a: 'a' })), await watchedGit()];
    const traces = await folderOf({});
    const env = { ...watched.env, GIT_TRACE_CURL: join(traces, 'curl'), GIT_TRACE_REDACT: '0' };
    await withEnv(env, () => clone({ url }));

    const everything = [watched.calls(), stateOfDisk(watched.scratchFolder()), stateOfDisk(traces)];
    expect(JSON.stringify(everything)).not.toMatch(ANY_SECRET);
  });

  it('is in no error, even if the server repeats it', async () => {
    const { url } = await serve(({ headers }, response) => {
      response.writeHead(500, { 'content-type': 'text/plain' }).end(`Choked on ${headers.authorization} (${TOKEN})`);
    });
    const error = inspect(await clone({ url }).catch((error: unknown) => error), { depth: null, showHidden: true });

    expect(error).toContain('Choked on');
    expect(error).not.toMatch(ANY_SECRET);
  });

  it('does not follow a redirect', async () => {
    const other = await servePrivately(await repositoryOf({ a: 'a' }));
    const { url } = await serve((request, response) => {
      response.writeHead(301, { location: other.origin + request.url }).end();
    });

    await expect(clone({ url })).rejects.toThrow('301');
    expect(other.requests).toEqual([]);
  });

  it("is never replaced by the operator's own passwords", async () => {
    const { url } = await servePrivately(await repositoryOf({ a: 'a' }));
    const HOME = await folderOf({
      '.gitconfig': `[credential]\nhelper="!f() { echo username=x-access-token; echo password=${TOKEN}; }; f"\n`,
      '.netrc': `machine 127.0.0.1 login x-access-token password ${TOKEN}\n`,
      ask: executable(`#!/bin/sh\ncase "$1" in User*) echo x-access-token;; *) echo ${TOKEN};; esac\n`),
    });
    const env = { HOME, GIT_ASKPASS: join(HOME, 'ask'), SSH_ASKPASS: join(HOME, 'ask') };

    await expect(withEnv(env, () => clone({ url, token: undefined }))).rejects.toThrow('asks for a token');
  });
});
