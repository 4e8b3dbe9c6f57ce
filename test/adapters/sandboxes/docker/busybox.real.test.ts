import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import Docker from 'dockerode';
import { pack } from 'tar-stream';
import { connectionOptions } from '../../../../src/adapters/sandboxes/docker/connection.js';
import { dockerSandboxes } from '../../../../src/adapters/sandboxes/docker/index.js';
import type { FileMode } from '../../../../src/core/patch.js';
import type { Sandbox, Snapshot } from '../../../../src/core/ports/sandbox.js';
import { blueprintOf } from '../../../support/blueprint.js';
import { describeNeeding, TEST_IMAGE } from '../../../support/needs.js';
import { testSandboxOptions } from '../../../support/sandboxes.js';
import { treeOf } from '../../../support/trees.js';

const LIMIT = { timeoutMs: 120_000 };
const linesOf = (command: string) => execFileSync('sh', ['-c', command]).toString().trim().split('\n');

/** One program under all its names, and nothing else: no accounts, no libraries. */
async function importBusyBox(docker: Docker, repo: string): Promise<void> {
  const archive = pack();
  archive.entry({ name: 'bin/busybox', mode: 0o755 }, await readFile(linesOf('command -v busybox').join()));
  for (const name of linesOf('busybox --list').filter((applet) => applet !== 'busybox')) {
    archive.entry({ name: `bin/${name}`, type: 'symlink', linkname: 'busybox' });
  }
  archive.finalize();
  await text(await docker.importImage(archive as unknown as Readable, { repo }));
}

describeNeeding('docker', 'a sandbox whose image has only BusyBox', () => {
  const image = `patchpilot-test-busybox-${randomUUID()}`;
  let docker: Docker;
  let snapshot: Snapshot;
  let sandbox: Sandbox;

  beforeAll(async () => {
    docker = new Docker(connectionOptions(process.env));
    await importBusyBox(docker, image);
    const provider = dockerSandboxes({
      ...testSandboxOptions(),
      relayImage: TEST_IMAGE,
      limits: { memoryMb: 128, cpus: 1, processes: 64 },
      onError: () => {},
    });
    const tree = await treeOf({ 'lib/a': 'a', 'old/b': 'b' });
    snapshot = await provider.snapshot(blueprintOf(tree, image), new AbortController().signal);
    sandbox = await snapshot.open();
  });
  afterAll(async () => {
    await snapshot.dispose();
    await docker.getImage(image).remove();
  });

  it.each([
    ['has no other tools', 'command -v bash git node; id -un', 0, 'patchpilot\n'],
    ['gives variables, a status and closed input', 'read x; echo "$A" >&2; exit 3', 3, "it's\n"],
    ['does not wait for the background', 'sleep 900 & echo up', 0, 'up\n'],
    ['stops a command at its limit', 'echo go; trap "" TERM; sleep 900', null, 'go\n'],
    ['leaves nothing running', 'pidof sleep', 1, ''],
  ])('%s', async (_title, command, exitCode, output) => {
    const options = { timeoutMs: exitCode === null ? 1000 : LIMIT.timeoutMs, env: { A: "it's" } };
    expect(await sandbox.exec(command, options)).toMatchObject({ exitCode, output });
  });

  it('carries changes both ways', async () => {
    const put = (path: string, bytes: Buffer, mode: FileMode) => ({ path, after: { mode, bytes } });
    const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    await sandbox.workspace.write([put("-new/日 '$x", everyByte, '100755'), { path: 'old/b', after: null }]);
    await sandbox.exec('echo edited >lib/a; ln -s lib/a link', LIMIT);

    const found: Record<string, unknown> = {};
    for await (const { path, mode, bytes } of sandbox.workspace.scan({ maxBytes: 1000 })) found[path] = [mode, bytes];
    expect(found).toEqual({
      "-new/日 '$x": ['100755', everyByte],
      'lib/a': ['100644', Buffer.from('edited\n')],
      link: ['120000', Buffer.from('lib/a')],
    });
  });
});
