import { expect, it } from '@jest/globals';
import { folderSource } from '../../../../src/adapters/git/folder.js';
import { dockerSandboxes } from '../../../../src/adapters/sandboxes/docker/index.js';
import { blueprintOf } from '../../../support/blueprint.js';
import { describeNeeding, TEST_IMAGE } from '../../../support/needs.js';
import { testSandboxOptions } from '../../../support/sandboxes.js';
import { folderOf, treeFrom } from '../../../support/trees.js';
import { cleanups, NEVER } from './real-engine.js';

describeNeeding('docker', "this machine's node_modules and .venv", () => {
  it('reach no container, though no repository says to ignore them', async () => {
    const folder = await folderOf({ 'a.js': '', 'node_modules/p/addon.node': '', '.venv/bin/python': '' });
    const provider = dockerSandboxes({
      ...testSandboxOptions(),
      relayImage: TEST_IMAGE,
      limits: { memoryMb: 256, cpus: 1, processes: 64 },
      onError: () => {},
    });
    const snapshot = await provider.snapshot(blueprintOf(await treeFrom(folderSource(folder)), TEST_IMAGE), NEVER);
    cleanups.push(() => snapshot.dispose());

    const { output } = await (await snapshot.open()).exec('ls -A', { timeoutMs: 60_000 });

    expect(output).toBe('a.js\n');
  });
});
