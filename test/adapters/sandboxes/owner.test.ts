import { spawnSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { isOrphan, ownerLabels } from '../../../src/adapters/sandboxes/owner.js';

const deadPid = String(spawnSync('true').pid);

it.each([
  ['this process', {}, false],
  ['a dead process', { 'patchpilot.pid': deadPid }, true],
  ['a process whose id has been reused', { 'patchpilot.start': 'earlier' }, process.platform === 'linux'],
  ['a live process whose start is unknown', { 'patchpilot.start': '' }, false],
  ['a process on another host', { 'patchpilot.pid': deadPid, 'patchpilot.host': 'elsewhere' }, false],
  ['nobody', { 'patchpilot.pid': '' }, false],
])('judges what belongs to %s', (_owner, labels, expected) => {
  expect(isOrphan({ ...ownerLabels(), ...labels })).toBe(expected);
});
