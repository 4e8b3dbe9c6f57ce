import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { type Shelf, snapshotCache } from '../../../src/adapters/sandboxes/cache.js';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { folderOf, treeOf } from '../../support/trees.js';

const DAY_MS = 24 * 60 * 60 * 1000;
let tree: BaseTree;
beforeAll(async () => {
  tree = await treeOf({ 'a.txt': 'a' });
});

/** A cache with room for two entries of the usual size, whose clock moves a second whenever it is read. */
async function newCache(maxBytes = 25_000) {
  const folder = join(await folderOf({}), 'cache');
  const clock = { now: Date.now() };
  const removed: string[] = [];
  const now = () => {
    clock.now += 1000;
    return clock.now;
  };
  const cache = snapshotCache({ folder, maxBytes, now });
  const shelf = cache.shelf({ provider: 'one', removePayload: async (id) => void removed.push(id) });
  return { folder, cache, shelf, clock, removed };
}

async function keep(shelf: Shelf, key: string, sizeBytes = 10_000) {
  return (await shelf.reserve(key)).keep({ tree, installRecord: key, sizeBytes });
}

async function store(shelf: Shelf, key: string, sizeBytes?: number) {
  const kept = await keep(shelf, key, sizeBytes);
  await kept.release();
  return kept;
}

async function found(shelf: Shelf, ...keys: string[]): Promise<string[]> {
  const records: string[] = [];
  for (const key of keys) {
    const kept = await shelf.find(key);
    if (kept) records.push(`${kept.installRecord}`);
    await kept?.release();
  }
  return records;
}

it('finds an entry by provider and key, in a private folder', async () => {
  const { folder, cache, shelf } = await newCache();
  await store(shelf, 'a');
  expect(await found(shelf, 'a', 'b')).toEqual(['a']);
  expect(await found(cache.shelf({ provider: 'two' }), 'a')).toEqual([]);
  expect((await stat(folder)).mode & 0o777).toBe(0o700);
});

it('evicts the least recently used, with its payload', async () => {
  const { shelf, removed } = await newCache();
  await store(shelf, 'a');
  const { id } = await store(shelf, 'b');
  await found(shelf, 'a');
  await store(shelf, 'c');
  expect(await found(shelf, 'a', 'b', 'c')).toEqual(['a', 'c']);
  expect(removed).toEqual([id]);
});

it.each([
  ['with no room', 0, []],
  ['that is too small, and evicts nothing for it', 25_000, ['small']],
])('keeps nothing in a cache %s', async (_title, maxBytes, left) => {
  const { shelf, removed } = await newCache(maxBytes);
  await store(shelf, 'small');
  const kept = await keep(shelf, 'large', 30_000);
  expect(removed).not.toContain(kept.id);
  await kept.release();
  expect(removed).toContain(kept.id);
  expect(await found(shelf, 'small', 'large')).toEqual(left);
});

it('forgets an entry after a week, however much it is used, but takes it from no user', async () => {
  const { shelf, clock, removed } = await newCache();
  const { id } = await store(shelf, 'a');
  clock.now += 6 * DAY_MS;
  const inUse = await shelf.find('a');
  clock.now += 2 * DAY_MS;
  expect([await found(shelf, 'a'), removed]).toEqual([[], []]);
  await inUse?.release();
  expect(removed).toEqual([id]);
});

it('spares an entry in use, and one being made', async () => {
  const { shelf, removed } = await newCache(15_000);
  await keep(shelf, 'a');
  await shelf.reserve('b');
  const { id } = await store(shelf, 'c');
  expect(removed).toEqual([id]);
});

it('removes what a dead process was making', async () => {
  const { folder, shelf, removed } = await newCache();
  const { id, payloadFolder } = await shelf.reserve('a');
  const lease = join(folder, 'leases', `${await readdir(join(folder, 'leases'))}`);
  const { pid } = spawnSync('true');
  await writeFile(lease, (await readFile(lease, 'utf8')).replace(`"${process.pid}"`, `"${pid}"`));
  await store(shelf, 'b');
  expect([removed, existsSync(dirname(payloadFolder)), existsSync(lease)]).toEqual([[id], false, false]);
});

it('keeps one of two entries that were made at once, and lets the user of the other finish', async () => {
  const { shelf, removed } = await newCache();
  const first = await keep(shelf, 'a');
  await store(shelf, 'a');
  expect(removed).toEqual([]);
  await first.release();
  expect([removed, await found(shelf, 'a')]).toEqual([[first.id], ['a']]);
});

it.each([
  ['a damaged record', 'entry.json', '{"format":1,', true],
  ['a damaged manifest', 'manifest.json', '[1]', true],
  ['a newer format', 'entry.json', '{"format":2}', false],
])('takes %s for a miss', async (_title, file, text, isRemoved) => {
  const { folder, shelf, removed } = await newCache();
  const { id } = await store(shelf, 'a');
  await writeFile(join(folder, id, file), text);
  expect(await found(shelf, 'a')).toEqual([]);
  expect(removed.includes(id)).toBe(isRemoved);
});

it('tries again to remove a payload that would not go', async () => {
  const { cache, shelf, removed } = await newCache(0);
  const { id } = await store(
    cache.shelf({ provider: 'one', removePayload: () => Promise.reject(new Error('busy')) }),
    'a',
  );
  await store(shelf, 'b');
  expect(removed).toContain(id);
});

it("evicts another provider's entry only if its payload is a folder", async () => {
  const { cache, shelf, removed } = await newCache();
  const other = cache.shelf({ provider: 'two' });
  await store(other, 'image');
  await mkdir((await store(other, 'folder')).payloadFolder);
  await store(shelf, 'a', 20_000);
  expect([await found(other, 'image', 'folder'), removed]).toEqual([['image'], []]);
});

it('bounds the number of notes, and counts them in the size', async () => {
  const { shelf } = await newCache();
  const { notes, release } = await keep(shelf, 'a');
  const names = Array.from({ length: 70 }, (_, index) => `../${index}`);
  for (const name of names) await notes.set(name, name);
  const texts = await Promise.all(names.map(notes.get));
  expect([texts.filter(Boolean).length, texts.at(-1)]).toEqual([64, '../69']);

  await notes.set('large', 'x'.repeat(20_000));
  await release();
  expect(await found(shelf, 'a')).toEqual([]);
});

it.each([1, 60])('gives the changes to a tree with %i new files', async (amount) => {
  const { shelf } = await newCache();
  const old = await treeOf({ same: '', gone: '', script: '' });
  const kept = await (await shelf.reserve('a')).keep({ tree: old, installRecord: null, sizeBytes: 0 });
  const added = Object.fromEntries(Array.from({ length: amount }, (_, index) => [`new/${index}`, `${index}`]));
  const changes = await kept.changesTo(await treeOf({ ...added, same: '', script: { mode: '100755', content: '' } }));
  const texts = Object.fromEntries(changes.map(({ path, after }) => [path, after && `${after.bytes}`]));
  expect(texts).toEqual({ ...added, gone: null, script: '' });
});

it('says so when its folder cannot be made', async () => {
  const folder = join(await folderOf({ file: '' }), 'file', 'cache');
  const shelf = snapshotCache({ folder, maxBytes: 1 }).shelf({ provider: 'one' });
  expect(await shelf.find('a')).toBeNull();
  await expect(shelf.reserve('a')).rejects.toMatchObject({ code: 'sandbox_unavailable' });
});
