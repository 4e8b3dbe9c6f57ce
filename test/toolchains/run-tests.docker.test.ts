import { expect, it } from '@jest/globals';
import { dockerSandboxes } from '../../src/adapters/sandboxes/docker/index.js';
import { runTests } from '../../src/toolchains/run-tests.js';
import { blueprintOf } from '../support/blueprint.js';
import { describeNeeding, TEST_IMAGE } from '../support/needs.js';
import { testSandboxOptions } from '../support/sandboxes.js';
import { treeOf } from '../support/trees.js';
import { LIMIT, manifest, nodeTests, statuses } from './project.js';

const limits = { memoryMb: 512, cpus: 1, processes: 128 };

describeNeeding('docker', 'runTests in a container', () => {
  it('reads runners whose variables the script sets itself', async () => {
    const tree = await treeOf({
      'package.json': manifest('NODE_OPTIONS= node --test && PYTHONPATH=. python3 -m pytest'),
      'a.test.js': nodeTests(`test('adds', () => {});`),
      'test_a.py': 'def test_adds(): nope',
    });
    const provider = dockerSandboxes({ ...testSandboxOptions(), relayImage: TEST_IMAGE, limits, onError: () => {} });
    const snapshot = await provider.snapshot(blueprintOf(tree, TEST_IMAGE), new AbortController().signal);
    try {
      const result = await runTests(await snapshot.open(), 'npm test', LIMIT);
      expect(statuses(result)).toEqual({ 'a.test.js::adds': 'passed', 'test_a.py::test_adds': 'own mistake' });
    } finally {
      await snapshot.dispose();
    }
  });
});
