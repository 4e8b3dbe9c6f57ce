import { mkdir, readFile, readlink, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, it } from '@jest/globals';
import { cleanUp, FULL_GRANT, startTrial, tempFolder } from './trial.js';

afterEach(cleanUp);

const ABSENT = 'f'.repeat(40);
const file = (path: string, rest: object = { content: 'x' }) => ({ path, mode: '100644', type: 'blob', ...rest });

describe('a tree', () => {
  it('carries modes, links, binary files and deletions into a checkout', async () => {
    const { repo, call, shaOf } = await startTrial();
    const bytes = Buffer.from([0, 255, 13, 10]);
    const blob = await call('POST git/blobs', { content: bytes.toString('base64'), encoding: 'base64' });
    const tree = await call('POST git/trees', {
      base_tree: await shaOf('main^{tree}'),
      tree: [
        file('Größe 🐛.bin', { sha: blob.body.sha }),
        file('run.sh', { mode: '100755', content: 'echo €\r\n' }),
        file('link', { mode: '120000', content: 'lib/b.txt' }),
        file('.gitattributes', { content: '* text eol=crlf\n' }),
        file('a.txt', { sha: null }),
      ],
    });
    const commit = await call('POST git/commits', {
      message: 'Fix',
      tree: tree.body.sha,
      parents: [await shaOf('main')],
    });
    await call('POST git/refs', { ref: 'refs/heads/fix', sha: commit.body.sha });

    const folder = await tempFolder();
    await repo.checkOut('fix', folder);
    expect((await readFile(join(folder, 'Größe 🐛.bin'))).equals(bytes)).toBe(true);
    expect(await readFile(join(folder, 'run.sh'), 'utf8')).toBe('echo €\r\n');
    expect((await stat(join(folder, 'run.sh'))).mode & 0o100).toBe(0o100);
    expect(await readlink(join(folder, 'link'))).toBe('lib/b.txt');
    expect(await readFile(join(folder, 'lib/b.txt'), 'utf8')).toBe('b\n');
    await expect(stat(join(folder, 'a.txt'))).rejects.toThrow('ENOENT');
  });

  it('loses every other file when it has no base', async () => {
    const { call } = await startTrial();
    expect((await call('POST git/trees', { tree: [file('only')] })).body.tree).toMatchObject([{ path: 'only' }]);
  });

  it.each([
    ['a file becomes a folder', [file('a.txt/in'), file('a.txt', { sha: null })], 'a.txt/in\nlib/b.txt\n'],
    ['a folder becomes a file', [file('lib'), file('lib/b.txt', { sha: null })], 'a.txt\nlib\n'],
    ['a folder is deleted', [{ path: 'lib', mode: '040000', type: 'tree', sha: null }], 'a.txt\n'],
    ['a submodule is added', [{ path: 'm', mode: '160000', type: 'commit', sha: ABSENT }], 'a.txt\nlib/b.txt\nm\n'],
  ])('is right when %s', async (_, tree, listing) => {
    const { repo, call, shaOf } = await startTrial();
    const { body } = await call('POST git/trees', { base_tree: await shaOf('main^{tree}'), tree });
    expect(await repo.git('ls-tree', '-r', '--name-only', body.sha)).toBe(listing);
  });

  it.each([
    ['deletes an absent path', file('absent', { sha: null }), 'BadObjectState'],
    ['has both sha and content', file('x', { sha: ABSENT, content: 'x' }), 'either tree.sha or tree.content'],
    ['has neither sha nor content', file('x', {}), 'either tree.sha or tree.content'],
    ['names a blob that was never uploaded', file('x', { sha: ABSENT }), 'not a valid blob'],
    ['leaves the tree', file('../x'), 'malformed path'],
    ['is inside .git', file('.git/config'), 'malformed path'],
  ])('is refused when an entry %s', async (_, entry, message) => {
    const { call, shaOf } = await startTrial();
    const reply = await call('POST git/trees', { base_tree: await shaOf('main^{tree}'), tree: [entry] });
    expect(reply).toMatchObject({ status: 422, body: { message: expect.stringContaining(message) } });
  });

  it.each([
    ['adds a workflow', file('.github/workflows/new.yml'), {}, 403],
    ['deletes the folder that holds one', { path: '.github', mode: '040000', sha: null }, {}, 403],
    ['only has one in its base', file('.github/workflows.md'), {}, 201],
    ['adds one with the permission', file('.github/workflows/new.yml'), { workflows: 'write' } as const, 201],
  ])('is judged when it %s', async (_, entry, extra, status) => {
    const files = { '.github/workflows/ci.yml': 'on: push' };
    const { call, shaOf } = await startTrial({ files, permissions: { ...FULL_GRANT, ...extra } });
    expect((await call('POST git/trees', { base_tree: await shaOf('main^{tree}'), tree: [entry] })).status).toBe(
      status,
    );
  });
});

describe('a commit', () => {
  const ada = { name: 'Ada', email: 'ada@example.com' };

  it.each([
    ['nothing', {}, true, 'patchpilot[bot]', 'web-flow'],
    ['an author', { author: ada }, false, undefined, undefined],
    ['a committer', { committer: ada }, false, 'patchpilot[bot]', undefined],
    ['a signature', { signature: 'mine' }, false, 'patchpilot[bot]', 'patchpilot[bot]'],
  ])('sent with %s of its own is signed and credited accordingly', async (_, sent, verified, author, committer) => {
    const { call, shaOf } = await startTrial();
    const fields = { message: 'Fix\n\nWhy', tree: await shaOf('main^{tree}'), parents: [await shaOf('main')] };
    const { sha } = (await call('POST git/commits', { ...fields, ...sent })).body;

    const { body } = await call(`GET git/commits/${sha}`);
    expect(body).toMatchObject({ message: 'Fix\n\nWhy', verification: { verified } });
    const [commit] = (await call(`GET compare/main...${sha}`)).body.commits;
    expect([commit.author?.login, commit.committer?.login]).toEqual([author, committer]);
  });

  it('needs a real tree and real parents', async () => {
    const { call, shaOf } = await startTrial();
    const tree = await shaOf('main^{tree}');
    expect((await call('POST git/commits', { message: 'm', tree: await shaOf('main') })).status).toBe(422);
    expect((await call('POST git/commits', { message: 'm', tree, parents: [ABSENT] })).status).toBe(422);
    expect((await call(`GET git/commits/${ABSENT}`)).status).toBe(404);
  });

  it('is compared oldest first, with the people who made it', async () => {
    const { repo, call } = await startTrial();
    await repo.commit('fix/1', { x: '1' }, { by: 'ada' });
    await repo.commit('fix/1', { x: '2' }, { by: 'bob' });
    await repo.commit('main', { y: '1' });
    expect((await call('GET compare/main...fix/1')).body).toMatchObject({
      status: 'diverged',
      ahead_by: 2,
      behind_by: 1,
      commits: [{ author: { login: 'ada' } }, { author: { login: 'bob' } }],
    });
    expect((await call('GET compare/main...absent')).status).toBe(404);
  });
});

describe('a ref', () => {
  it.each([
    ['refs/heads/taken/x', 'Reference already exists'],
    ['refs/heads/taken', 'Reference update failed'],
    ['refs/heads/main/x', 'Reference update failed'],
    ['refs/heads/a..b', 'not a valid ref name'],
    ['heads/x', "must start with 'refs/'"],
    ['refs/pull/1/head', 'read-only'],
  ])('cannot be created as %s', async (ref, message) => {
    const { repo, call } = await startTrial();
    const sha = await repo.commit('taken/x', { x: '1' });
    const reply = await call('POST git/refs', { ref, sha });
    expect(reply).toMatchObject({ status: 422, body: { message: expect.stringContaining(message) } });
  });

  it('moves only forward, unless forced', async () => {
    const { repo, call, shaOf } = await startTrial();
    const [start, ahead] = [await shaOf('main'), await repo.commit('fix', { x: '1' })];
    expect((await call('PATCH git/refs/heads/main', { sha: ahead })).status).toBe(200);
    expect((await call('PATCH git/refs/heads/main', { sha: start })).body.message).toBe('Update is not a fast forward');
    expect(await shaOf('main')).toBe(ahead);
    await call('PATCH git/refs/heads/main', { sha: start, force: true });
    expect(await shaOf('main')).toBe(start);
    expect((await call('PATCH git/refs/heads/absent', { sha: start })).status).toBe(422);
  });

  it('is read by its whole encoded name, and listed by any prefix', async () => {
    const { call } = await startTrial({ defaultBranch: 'sürüm/#4+rc' });
    const found = { ref: 'refs/heads/sürüm/#4+rc' };
    expect((await call(`GET git/ref/${encodeURIComponent('heads/sürüm/#4+rc')}`)).body).toMatchObject(found);
    expect((await call('GET git/ref/heads/sürüm/%234+rc')).body).toMatchObject(found);
    expect((await call('GET git/ref/heads/sürüm')).status).toBe(404);
    expect((await call('GET git/matching-refs/heads/sü')).body).toMatchObject([found]);
    expect((await call('GET git/matching-refs/heads/x')).body).toEqual([]);
  });
});

describe('a new repository', () => {
  it('answers 409 until it has a commit', async () => {
    const { repo, call } = await startTrial({ files: undefined });
    expect((await call('GET git/ref/heads/main')).status).toBe(409);
    expect((await call('POST git/blobs', { content: 'x' })).status).toBe(409);
    await repo.commit('main', { x: '1' });
    expect((await call('GET git/ref/heads/main')).status).toBe(200);
  });

  it('takes a folder with its modes and without its ignored files', async () => {
    const from = await tempFolder();
    await mkdir(join(from, 'bin'));
    await writeFile(join(from, 'bin/run'), 'run', { mode: 0o755 });
    await writeFile(join(from, '.gitignore'), '*.log');
    await writeFile(join(from, 'old.log'), 'old');
    const { repo } = await startTrial({ from, files: { extra: '' } });
    const listing = (await repo.git('ls-tree', '-r', 'main')).replace(/ blob \w+\t/g, ' ');
    expect(listing).toBe('100644 .gitignore\n100755 bin/run\n100644 extra\n');
  });
});
