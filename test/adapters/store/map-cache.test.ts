import { readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { mapCache } from '../../../src/adapters/store/map-cache.js';
import { folderOf } from '../../support/trees.js';

const entriesOf = (...keys: string[]) => new Map(keys.map((key) => [key, `é ${key}`.padEnd(100, '.')]));

it('keeps each repository apart, and one writer whole where several write at once', async () => {
  const folder = await folderOf({});
  const rivals = [entriesOf('a', 'b'), entriesOf('c'), entriesOf('d', 'e', 'f')];
  await Promise.all(rivals.map((entries) => mapCache(folder).save('ours', entries)));

  expect(rivals).toContainEqual(await mapCache(folder).load('ours'));
  expect(await mapCache(folder).load('theirs')).toEqual(new Map());
  expect(await readdir(folder)).toHaveLength(1);
});

it.each([
  ['cut short', (text: string) => text.slice(0, -5)],
  ['altered', (text: string) => text.replace('...', '.!.')],
  ['of another format', (text: string) => text.replace('map-1', 'map-2')],
  ['empty', () => ''],
])('takes a file that is %s for a miss', async (_how, damage) => {
  const folder = await folderOf({});
  await mapCache(folder).save('ours', entriesOf('a'));
  const path = join(folder, ...(await readdir(folder)));
  await writeFile(path, damage(await readFile(path, 'utf8')));
  expect(await mapCache(folder).load('ours')).toEqual(new Map());
});

it('does without a folder that cannot be made', async () => {
  const cache = mapCache(join(await folderOf({ file: '' }), 'file', 'maps'));
  await cache.save('ours', entriesOf('a'));
  expect(await cache.load('ours')).toEqual(new Map());
});

it("drops a repository's last entries, and the repositories that were not used lately", async () => {
  const folder = await folderOf({});
  const cache = mapCache(folder, 1000);
  for (const origin of ['used', 'b', 'c', 'd', 'e']) await cache.save(origin, entriesOf('first', 'second'));
  for (const name of await readdir(folder)) await utimes(join(folder, name), 1, 1);
  await cache.load('used');
  for (const origin of ['f', 'g', 'h', 'i']) await cache.save(origin, entriesOf('first'));

  expect(await cache.load('used')).toEqual(entriesOf('first'));
  expect(await readdir(folder)).toHaveLength(5);
});
