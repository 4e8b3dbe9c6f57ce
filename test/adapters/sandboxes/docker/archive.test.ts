import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, it } from '@jest/globals';
import { type Header, pack } from 'tar-stream';
import { filesIn } from '../../../../src/adapters/sandboxes/docker/archive.js';

function tarOf(headers: (Partial<Header> & { name: string })[]): Promise<Buffer> {
  const archive = pack();
  for (const header of headers) archive.entry(header, header.type ? '' : 'content');
  archive.finalize();
  return buffer(archive as AsyncIterable<Buffer>);
}

async function pathsIn(tar: Buffer): Promise<string[]> {
  const paths: string[] = [];
  const options = { origin: '/', folder: '/workspace', isWanted: () => true, maxBytes: 100 };
  for await (const { path } of filesIn(() => Readable.from([tar]), options)) paths.push(path);
  return paths;
}

it('reports only files and links whose paths belong to the tree', async () => {
  const strays = ['workspace/../x', 'workspace//x', 'workspace/.GIT/x', 'workspace/a\\..\\x', 'workspaces/x', '/etc/x'];
  const tar = await tarOf([
    ...strays.map((name) => ({ name })),
    { name: 'workspace/device', type: 'character-device' },
    { name: 'workspace/stolen', type: 'link', linkname: '/etc/passwd' },
    { name: 'workspace/../twin', type: 'link', linkname: 'workspace/file' },
    { name: 'workspace/file' },
    { name: 'workspace/link', type: 'symlink', linkname: '/etc/passwd' },
  ]);
  expect(await pathsIn(tar)).toEqual(['file', 'link']);
});

it('fails on an archive that stops in the middle of a file', async () => {
  const tar = await tarOf([{ name: 'workspace/file' }]);
  await expect(pathsIn(tar.subarray(0, 515))).rejects.toThrow('Unexpected end');
});

it('gives up on an endless list of hard links', async () => {
  const link = (await tarOf([{ name: 'workspace/a', type: 'link', linkname: 'workspace/b' }])).subarray(0, 512);
  await expect(pathsIn(Buffer.alloc(512 * 100_001, link))).rejects.toThrow('more than 100,000 hard links');
});
