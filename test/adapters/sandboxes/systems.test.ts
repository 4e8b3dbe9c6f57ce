import { expect, it } from '@jest/globals';
import { inspectMachine } from '../../../src/adapters/sandboxes/bubblewrap/machine.js';
import { localSandboxes } from '../../../src/adapters/sandboxes/local.js';
import { testSandboxOptions } from '../../support/sandboxes.js';

it.each([
  ['local', 'Windows', () => localSandboxes(testSandboxOptions(), 'win32').check(), /docker.*WSL/],
  ['bubblewrap', 'Windows', () => inspectMachine({}, 'win32'), /docker.*WSL/],
  ['bubblewrap', 'macOS', () => inspectMachine({}, 'darwin'), /docker.*--sandbox local/],
])('says what to use in place of the %s sandbox on %s', async (_sandbox, _system, check, remedy) => {
  await expect(check()).rejects.toMatchObject({ code: 'sandbox_unavailable', remedy: expect.stringMatching(remedy) });
});
