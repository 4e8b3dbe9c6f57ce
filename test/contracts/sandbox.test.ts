import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { revisionSource } from '../../src/adapters/git/revision.js';
import { bubblewrapSandboxes } from '../../src/adapters/sandboxes/bubblewrap.js';
import { dockerSandboxes } from '../../src/adapters/sandboxes/docker/index.js';
import type { HostOptions } from '../../src/adapters/sandboxes/host/sandbox.js';
import { localSandboxes } from '../../src/adapters/sandboxes/local.js';
import { blobId } from '../../src/core/patch.js';
import type { FoundFile, Sandbox, SandboxProvider, Snapshot } from '../../src/core/ports/sandbox.js';
import type { BaseTree } from '../../src/core/ports/source.js';
import { commitAll, git, repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { blueprintOf } from '../support/blueprint.js';
import { describeNeeding, TEST_IMAGE } from '../support/needs.js';
import { testSandboxOptions } from '../support/sandboxes.js';
import { treeFrom, treeOf } from '../support/trees.js';
import { LIMIT, MAX_BYTES, pathsIn, put, remove, scan, textOf } from './sandbox-files.js';
import { installContract, onlineContract } from './sandbox-installs.js';

const BASE = { 'README.md': 'hello\n', 'lib/deep/a.txt': 'a\n', 'lib/b.txt': 'b\n' };
const WORKER_ENV = { ...process.env, OPENAI_API_KEY: 'canary-of-the-worker' };

/** Succeeds once the process whose id is in the file `pid` is dead, whether or not it has been reaped. */
const AWAIT_DEATH = `pid=$(cat pid) || exit 1
  while kill -0 $pid 2>/dev/null && ! grep -qs '^State:.Z' /proc/$pid/status; do sleep 0.1; done`;

interface Subject {
  create(options: HostOptions): SandboxProvider;
  isIsolated: boolean;
  describeWithPython(title: string, body: () => void): void;
}

function sandboxContract({ create, isIsolated, describeWithPython }: Subject) {
  const provider = create({ ...testSandboxOptions(), env: WORKER_ENV });
  let tree: BaseTree;
  let snapshot: Snapshot;
  const opened: Sandbox[] = [];
  const open = async () => {
    const sandbox = await snapshot.open();
    opened.push(sandbox);
    return sandbox;
  };
  const closeAll = () => Promise.all(opened.splice(0).map((sandbox) => sandbox.close()));

  beforeAll(async () => {
    tree = await treeOf(BASE);
    snapshot = await provider.snapshot(blueprintOf(tree, TEST_IMAGE), new AbortController().signal);
  });
  afterAll(() => snapshot.dispose());

  describe('commands', () => {
    let sandbox: Sandbox;
    const run = (command: string) => sandbox.exec(command, LIMIT);
    beforeAll(async () => {
      sandbox = await open();
    });
    afterAll(closeAll);

    it.each([
      ['runs in the workspace', 'cat README.md', 0, 'hello\n'],
      ['reports the exit status', 'echo no; exit 3', 3, 'no\n'],
      ['reports a signal as 128 plus its number', 'kill -9 $$', 137, ''],
      ['keeps both streams in order', 'echo 1; echo 2 >&2; echo 3; echo 4 >&2', 0, '1\n2\n3\n4\n'],
      ['lets a command open its own streams', 'echo 1 >/dev/stderr; echo 2 >/dev/stdout', 0, '1\n2\n'],
      ['closes the input', 'read answer', 1, ''],
      ['has no terminal', 'test -t 0 || test -t 1 || test -t 2', 1, ''],
      ['says that it is CI', 'echo $CI', 0, 'true\n'],
      ['has a home and a place for temporary files', 'touch ~/x && mktemp >/dev/null', 0, ''],
      ['does not wait for the background', 'sleep 900 & echo up', 0, 'up\n'],
      ['survives a script that signals its own group', 'trap "" TERM; kill 0; echo on', 0, 'on\n'],
      ['replaces bytes that are not text', String.raw`printf 'ok\377\000\376'`, 0, 'ok\ufffd\ufffd\ufffd'],
      ['joins a character sent in two parts', String.raw`printf '\342\202'; sleep 0.1; printf '\254'`, 0, '€'],
      ['drops colour codes', String.raw`printf '\033[31mred\033[0m'`, 0, 'red'],
      ['takes a long command', `: ${'x'.repeat(90_000)}; echo ran`, 0, 'ran\n'],
    ])('%s', async (_title, command, exitCode, output) => {
      expect(await run(command)).toMatchObject({ exitCode, output });
    });

    it.each([
      ['is too long', `echo ${'x'.repeat(200_000)}`, 'longer than'],
      ['holds a NUL', 'echo a\0b', 'NUL'],
      ['does not parse', 'echo "a', 'yntax error'],
      ['looks like an option', '--version', 'not found'],
    ])('fails a command that %s, and says so', async (_title, command, words) => {
      const { exitCode, output } = await run(command);
      expect(exitCode).toBeGreaterThan(0);
      expect(output).toContain(words);
    });

    it('names its folders as commands see them', async () => {
      const { output } = await run(`pwd -P; cd '${sandbox.scratch.path}' && pwd -P`);
      expect(output).toBe(`${sandbox.workspace.path}\n${sandbox.scratch.path}\n`);
    });

    it('gives variables to one command only', async () => {
      expect((await sandbox.exec('echo "$A"', { ...LIMIT, env: { A: `it's $B` } })).output).toBe(`it's $B\n`);
      expect((await run('echo "$A"')).output).toBe('\n');
    });

    it('gives the next command only its own output', async () => {
      await run('(while :; do echo noise; done) & read answer');
      expect((await run('echo quiet')).output).toBe('quiet\n');
    });

    it("keeps the worker's keys from commands", async () => {
      const { output } = await run('env');
      expect(output).toContain('PATH=');
      expect(output).not.toContain(WORKER_ENV.OPENAI_API_KEY);
    });

    it('keeps the head, the tail and the status of a flood with no line break', async () => {
      // A gigabyte takes seconds, so it goes only the longest way.
      const megabytes = provider.name === 'docker' ? 1000 : 50;
      const flood = `dd if=/dev/zero bs=1000000 count=${megabytes} 2>/dev/null | tr '\\0' x`;
      const { exitCode, output } = await run(`printf start; ${flood}; printf 'FAILED here'; exit 3`);
      expect(exitCode).toBe(3);
      expect(output.replace(/x+/g, 'x')).toBe(`startx\n[... ${megabytes - 1},934,480 bytes dropped ...]\nxFAILED here`);
    });

    it('kills what a finished command left running', async () => {
      await run('sleep 900 & echo $! >pid');
      expect(await run(AWAIT_DEATH)).toMatchObject({ exitCode: 0, output: '' });
    });

    it('stops a command at its limit, keeps its output and kills its descendants', async () => {
      const stubborn = `rm -f pid; echo go; sh -c 'trap "" TERM; echo $$ >pid; sleep 900'`;
      expect(await sandbox.exec(stubborn, { timeoutMs: 3000 })).toMatchObject({ exitCode: null, output: 'go\n' });
      expect(await run(AWAIT_DEATH)).toMatchObject({ exitCode: 0, output: '' });
    });

    it('takes a limit beyond what a timer can hold', async () => {
      expect((await sandbox.exec('sleep 0.1', { timeoutMs: 2 ** 40 })).exitCode).toBe(0);
    });
  });

  describe('files', () => {
    afterEach(closeAll);

    it('starts each sandbox from the base, with an empty scratch folder', async () => {
      const first = await open();
      await first.exec(`echo x >README.md; touch lib/deep/new ~/new '${first.scratch.path}/new'`, LIMIT);
      expect(await pathsIn(first.workspace)).toContain('lib/deep/new');
      expect(await pathsIn(first.scratch)).toEqual(['new']);

      const second = await open();
      const found = await scan(second.workspace);
      expect(Object.fromEntries(Object.values(found).map(({ path, bytes }) => [path, `${bytes}`]))).toEqual(BASE);
      expect(await pathsIn(second.scratch)).toEqual([]);
      expect((await second.exec('test -e ~/new', LIMIT)).exitCode).toBe(1);
    });

    it('carries bytes, modes, links and odd names both ways', async () => {
      const { workspace, exec } = await open();
      const changes = [
        put('big.txt', `'$(date)\nEOF\n`.repeat(32_000)),
        put('binary', Buffer.from([0, 255, 13, 10])),
        put('empty', ''),
        put('bin/run', '#!/bin/sh\necho ran\n', '100755'),
        put('link', 'lib/b.txt', '120000'),
        put('loop', 'loop', '120000'),
        put(`-odd/日本 '$x*\n/${'n'.repeat(200)}`, 'odd'),
      ];
      await workspace.write(changes);

      // Jest takes seconds to compare large buffers.
      const asText = (file?: FoundFile | null) => ({ ...file, bytes: file?.bytes?.toString('latin1') });
      const found = await scan(workspace);
      for (const { path, after } of changes) {
        const expected = asText({ path, ...after, blobId: blobId(after.bytes) });
        expect(asText(found[path])).toEqual(expected);
        expect(asText(await workspace.read(path, MAX_BYTES))).toEqual(expected);
      }
      expect((await exec('bin/run && cat link && touch bin/new bin/run', LIMIT)).output).toBe('ran\nb\n');
    });

    it('gives only the hash of a file over the limit', async () => {
      const { workspace } = await open();
      const expected = { bytes: null, blobId: blobId(Buffer.from('hello\n')) };
      expect(await workspace.read('README.md', 5)).toMatchObject(expected);
      expect((await scan(workspace, { maxBytes: 5 }))['README.md']).toMatchObject(expected);
      expect((await workspace.read('README.md', 6))?.bytes).toHaveLength(6);
    });

    it('reads nothing where there is no file of the tree', async () => {
      const { workspace, scratch, exec } = await open();
      await exec(`mkfifo pipe; mkdir .git; touch .git/config '${scratch.path}/x'`, LIMIT);
      const paths = ['no', 'no/x', 'lib', 'README.md/x', 'pipe', '.git/config', '../scratch/x', '', 'n'.repeat(300)];
      for (const path of paths) expect(await workspace.read(path, MAX_BYTES)).toBeNull();
      expect(await pathsIn(workspace)).toEqual(Object.keys(BASE).sort());
    });

    it('writes nothing if one change is impossible', async () => {
      const { workspace } = await open();
      const impossible = [put('../x', ''), remove('/x'), put('.git/x', ''), put('n'.repeat(300), '')];
      for (const change of [...impossible, put('link', '', '120000')]) {
        await expect(workspace.write([put('fine', ''), change])).rejects.toMatchObject({ code: 'patch_invalid' });
      }
      expect(await workspace.read('fine', MAX_BYTES)).toBeNull();
    });

    it('removes the folders that a deletion empties, and no others', async () => {
      const { workspace, exec } = await open();
      await exec("mkdir -p kept ./-x/y && touch './-x/y/a b'", LIMIT);
      await workspace.write(['lib/deep/a.txt', '-x/y/a b', 'kept/missing', 'lib'].map(remove));
      expect((await exec('find . | LC_ALL=C sort', LIMIT)).output).toBe('.\n./README.md\n./kept\n./lib\n./lib/b.txt\n');
    });

    it('turns a file into a folder and a folder into a file', async () => {
      const { workspace } = await open();
      await workspace.write([put('README.md/x', ''), remove('README.md'), put('lib', ''), remove('lib/b.txt')]);
      expect(await pathsIn(workspace)).toEqual(['README.md/x', 'lib']);
    });

    it('never follows a link, at the end of a path or on the way', async () => {
      const { workspace, scratch, exec } = await open();
      await scratch.write([put('secret', 'outside'), put('m.x.pyc', '')]);
      await exec(`s='${scratch.path}'; ln -s "$s" out; ln -s "$s" __pycache__; ln -s "$s/secret" direct`, LIMIT);

      expect(await workspace.read('out/secret', MAX_BYTES)).toBeNull();
      expect(await textOf(workspace, 'direct')).toBe(`${scratch.path}/secret`);
      expect(await pathsIn(workspace)).not.toContain('out/secret');
      await workspace.write([remove('out/secret')]);
      await workspace.write([put('out/secret', 'inside'), put('direct', 'inside'), put('m.py', '')]);

      expect(await textOf(workspace, 'out/secret')).toBe('inside');
      expect(await textOf(scratch, 'secret')).toBe('outside');
      expect(await pathsIn(scratch)).toEqual(['m.x.pyc', 'secret']);
    });

    it('leaves out the folders and files that the caller skips', async () => {
      const { workspace, exec } = await open();
      await exec('mkdir -p node_modules/m lib/node_modules; touch node_modules/m/x lib/node_modules/x deep', LIMIT);
      const skipFolder = (path: string) => /(^|\/)(node_modules|deep)$/.test(path);
      expect(await pathsIn(workspace, { skipFolder })).toEqual(['README.md', 'deep', 'lib/b.txt']);
      expect(await pathsIn(workspace, { skipFolder, skipFile: (path) => !path.includes('/') })).toEqual(['lib/b.txt']);
    });

    it('reports each name of a hard-linked file, even if another is skipped', async () => {
      const { workspace, exec } = await open();
      await exec('ln lib/b.txt lib/twin; ln lib/deep/a.txt z', LIMIT);
      const found = await scan(workspace, { skipFolder: (path) => path === 'lib/deep' });
      expect([found['lib/b.txt'], found['lib/twin'], found.z].map((file) => `${file?.bytes}`)).toEqual([
        'b\n',
        'b\n',
        'a\n',
      ]);
    });

    it('works in folders that a command locked', async () => {
      const { workspace, exec } = await open();
      await exec('chmod 0 lib/b.txt; chmod 500 lib/deep .; chmod 0 lib', LIMIT);
      expect(await textOf(workspace, 'lib/b.txt')).toBe('b\n');
      await workspace.write([remove('lib/deep/a.txt'), remove('README.md')]);
      await workspace.write([put('lib/c.txt', '')]);
      expect(await pathsIn(workspace)).toEqual(['lib/b.txt', 'lib/c.txt']);
    });

    it('holds nothing of a later commit', async () => {
      const folder = await repositoryOf({ 'sum.txt': 'the bug' });
      const base = git(folder, 'rev-parse', 'HEAD');
      writeFiles(folder, { 'sum.txt': 'the real fix' });
      const fix = commitAll(folder);
      git(folder, 'tag', 'fixed');
      const early = await treeFrom(revisionSource(folder, base));
      const own = await provider.snapshot(blueprintOf(early, TEST_IMAGE), new AbortController().signal);
      try {
        const history = `for name in fixed ${fix} 'HEAD@{0}'; do git show "$name:sum.txt"; done 2>/dev/null`;
        const { output } = await (await own.open()).exec(`${history}; ls -A; cat sum.txt`, LIMIT);
        expect(output).toBe('sum.txt\nthe bug');
      } finally {
        await own.dispose();
      }
    });

    it('carries on after a scan that was left early', async () => {
      const { workspace, exec } = await open();
      await exec('dd if=/dev/zero of=zeros bs=1000000 count=20', LIMIT);
      for await (const _file of workspace.scan({ maxBytes: 0 })) break;
      expect(await textOf(workspace, 'README.md')).toBe('hello\n');
    });

    it('makes a written file newer than what was built before it', async () => {
      const { workspace, exec } = await open();
      await exec('touch built; sleep 0.05', LIMIT);
      await workspace.write([put('source', '')]);
      expect((await exec('find source -newer built', LIMIT)).output).toBe('source\n');
    });
  });

  describeWithPython('an edit that keeps the size and the time', () => {
    afterEach(closeAll);
    const SAME_TIME = 'touch -t 202001010000 m.py';
    const RUN = `${SAME_TIME}; python3 -c 'import m'`;

    it('is seen by Python when a command makes it', async () => {
      const { exec } = await open();
      const { output } = await exec(`echo 'print(1)' >m.py; ${RUN}; echo 'print(2)' >m.py; ${RUN}`, LIMIT);
      expect(output).toBe('1\n2\n');
    });

    it('is seen by Python when the old file had been compiled', async () => {
      const { workspace, exec } = await open();
      await workspace.write([put('m.py', 'print(1)')]);
      expect((await exec(`${SAME_TIME}; python3 -m compileall -q m.py`, LIMIT)).exitCode).toBe(0);
      await workspace.write([put('m.py', 'print(2)')]);
      expect((await exec(RUN, LIMIT)).output).toBe('2\n');
    });
  });

  describe('installs', () => installContract(create));
  describe('the way out', () => onlineContract(create, isIsolated));

  describe('endings', () => {
    async function expectEveryMethodToThrow({ workspace, scratch, exec }: Sandbox, error: Record<string, unknown>) {
      await expect(exec('true', LIMIT)).rejects.toMatchObject(error);
      await expect(workspace.read('README.md', MAX_BYTES)).rejects.toMatchObject(error);
      await expect(workspace.write([put('x', '')])).rejects.toMatchObject(error);
      await expect(scan(scratch)).rejects.toMatchObject(error);
    }

    it('closes whatever a command locked, closes twice, and is then lost', async () => {
      const sandbox = await snapshot.open();
      await sandbox.exec('mkdir out ~/out; touch out/x ~/out/x; chmod 500 out ~/out', LIMIT);
      await sandbox.close();
      await sandbox.close();
      await expectEveryMethodToThrow(sandbox, { code: 'sandbox_lost' });
    });

    it('closes open and opening sandboxes with their snapshot', async () => {
      const own = await provider.snapshot(blueprintOf(tree, TEST_IMAGE), new AbortController().signal);
      const sandbox = await own.open();
      const opening = own.open().catch((error) => error);
      await Promise.all([own.dispose(), own.dispose()]);

      await expectEveryMethodToThrow(sandbox, { code: 'sandbox_lost' });
      expect(await opening).toMatchObject({ code: 'sandbox_lost' });
      await expect(own.open()).rejects.toMatchObject({ code: 'sandbox_lost' });
    });

    it("ends a running command and all later calls with the signal's reason", async () => {
      const controller = new AbortController();
      const reason = { why: 'cancelled' };
      const own = await provider.snapshot(blueprintOf(tree, TEST_IMAGE), controller.signal);
      const sandbox = await own.open();
      const running = sandbox.exec('touch started; sleep 900', { timeoutMs: 900_000 }).catch((error) => error);
      while (!(await sandbox.workspace.read('started', 0)));
      controller.abort(reason);

      expect(await running).toBe(reason);
      await expectEveryMethodToThrow(sandbox, reason);
      await expect(own.open()).rejects.toBe(reason);
      await expect(provider.snapshot(blueprintOf(tree, TEST_IMAGE), controller.signal)).rejects.toBe(reason);
      await sandbox.close();
      await own.dispose();
    });
  });
}

const limits = { memoryMb: 512, cpus: 1, processes: 128 };
const describeWithHostPython = (title: string, body: () => void) => describeNeeding('pytest', title, body);

describe('the local sandbox', () => {
  sandboxContract({ create: localSandboxes, isIsolated: false, describeWithPython: describeWithHostPython });
});

describeNeeding('bubblewrap', 'the bubblewrap sandbox', () => {
  const create = (options: HostOptions) => bubblewrapSandboxes({ ...options, limits });
  sandboxContract({ create, isIsolated: true, describeWithPython: describeWithHostPython });
});

describeNeeding('docker', 'the Docker sandbox', () => {
  const onError = (error: Error) => {
    throw error;
  };
  const create = (options: HostOptions) => dockerSandboxes({ ...options, limits, relayImage: TEST_IMAGE, onError });
  sandboxContract({ create, isIsolated: true, describeWithPython: describe });
});
