import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { lockFolder } from '../../../src/adapters/store/lock.js';
import { folderOf } from '../../support/trees.js';

const HOLDER = fileURLToPath(new URL('lock-holder.ts', import.meta.url));
const REFUSAL = { code: 'store_failed', message: expect.stringContaining('Another PatchPilot process') };

it.each([
  ['a short path', ''],
  ['a path too long for a socket', 'größe'.repeat(30)],
])('holds while its process lives, even paused, and ends when that is killed: %s', async (_, name) => {
  const folder = join(await folderOf({}), name);
  const holder = execa('node', ['--import', 'tsx', HOLDER, folder], { reject: false });
  try {
    await once(holder.stdout, 'data');
    await expect(lockFolder(folder)).rejects.toMatchObject(REFUSAL);
    holder.kill('SIGSTOP');
    await expect(lockFolder(folder)).rejects.toMatchObject(REFUSAL);
  } finally {
    holder.kill('SIGKILL');
    await holder;
  }

  const release = await lockFolder(folder);
  await release();
  expect(await readdir(join(folder, 'locks'))).toEqual([]);
});

it('never goes to two who ask at once, and is free again after them', async () => {
  const folder = await folderOf({});

  const results = await Promise.allSettled(Array.from({ length: 8 }, () => lockFolder(folder)));

  const releases = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  expect(releases.length).toBeLessThanOrEqual(1);
  await releases[0]?.();
  await (await lockFolder(folder))();
});

// Here a pipe's name is that of a socket in the working directory, which is just as exclusive.
it('is a named pipe on Windows, the same for every spelling of the folder', async () => {
  const folder = await folderOf({});

  const release = await lockFolder(join(folder, 'Data'), 'win32');
  try {
    await expect(lockFolder(join(folder, 'data'), 'win32')).rejects.toMatchObject(REFUSAL);
    await (await lockFolder(join(folder, 'other'), 'win32'))();
  } finally {
    await release();
  }

  await (await lockFolder(join(folder, 'data'), 'win32'))();
});

it('is not put off by what else lies in its folder', async () => {
  const folder = await folderOf({ 'locks/.DS_Store': '', 'locks/@eaDir/index': '' });

  await (await lockFolder(folder))();

  expect(await readdir(join(folder, 'locks'))).toEqual(['.DS_Store', '@eaDir']);
});
