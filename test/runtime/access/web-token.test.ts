import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { ensureWebToken } from '../../../src/runtime/access/web-token.js';
import { folderOf } from '../../support/trees.js';

it('gives servers that start together one token, in a file that only their user reads', async () => {
  const home = join(await folderOf({}), 'home');

  const tokens = await Promise.all([1, 2, 3].map(() => ensureWebToken({ env: {}, home })));

  expect([...new Set([...tokens, await ensureWebToken({ env: {}, home })])]).toEqual([
    expect.stringMatching(/^[0-9a-f]{64}$/),
  ]);
  expect(await readdir(home)).toEqual(['web-token']);
  expect((await stat(join(home, 'web-token'))).mode & 0o777).toBe(0o600);
});

it("reads a file that a person saved, and prefers the operator's setting", async () => {
  const home = await folderOf({ 'web-token': '\uFEFFtyped\r\n' });

  expect(await ensureWebToken({ env: {}, home })).toBe('typed');
  expect(await ensureWebToken({ env: { PATCHPILOT_WEB_TOKEN: 'set' }, home })).toBe('set');
});

it('refuses an empty file', async () => {
  await expect(ensureWebToken({ env: {}, home: await folderOf({ 'web-token': '\n' }) })).rejects.toThrow('is empty');
});
