import { expect, it } from '@jest/globals';
import { killTree } from '../../src/adapters/process-tree.js';

it.each<[NodeJS.Platform, unknown[]]>([
  ['darwin', [-42, 'SIGKILL']],
  ['win32', ['C:\\Windows\\System32\\taskkill.exe', ['/pid', '42', '/t', '/f']]],
])('ends the whole tree on %s', (platform, expected) => {
  const calls: unknown[] = [];
  const record = (...call: unknown[]) => calls.push(call);

  killTree(42, { platform, kill: record, run: record });

  expect(calls).toEqual([expected]);
});
