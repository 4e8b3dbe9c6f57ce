import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, it } from '@jest/globals';
import { type Header, pack } from 'tar-stream';
import { fileIn } from '../../../../src/adapters/sandboxes/docker/archive.js';

function tarOf(headers: (Partial<Header> & { name: string })[]): Promise<Buffer> {
  const archive = pack();
  for (const header of headers) archive.entry(header, header.type ? '' : header.name);
  archive.finalize();
  return buffer(archive as AsyncIterable<Buffer>);
}

const read = (tar: Buffer, name: string) => fileIn(Readable.from([tar]), { name, path: 'path' }, { maxBytes: 100 });

it.each([
  ['a file among others', 'file', 'file'],
  ["a link's target, unfollowed", 'link', '/etc/passwd'],
  ['nothing for a device', 'device', undefined],
  ['nothing for a hard link to a file outside', 'twin', undefined],
  ['nothing for a name that is not there', 'missing', undefined],
])('reads %s', async (_title, name, text) => {
  const tar = await tarOf([
    { name: '../file' },
    { name: 'device', type: 'character-device' },
    { name: 'twin', type: 'link', linkname: '/etc/passwd' },
    { name: 'file' },
    { name: 'link', type: 'symlink', linkname: '/etc/passwd' },
  ]);
  expect((await read(tar, name))?.bytes?.toString()).toBe(text);
});

it('fails on an archive that stops in the middle of a file', async () => {
  const tar = await tarOf([{ name: 'file' }]);
  await expect(read(tar.subarray(0, 515), 'file')).rejects.toThrow('Unexpected end');
});

it('gives up on an enormous file before it reads any', async () => {
  const archive = pack();
  archive.entry({ name: 'file', size: 5 * 2 ** 30 }).on('error', () => {});
  const reading = fileIn(archive as AsyncIterable<Buffer>, { name: 'file', path: 'file' }, { maxBytes: 0 });
  await expect(reading).rejects.toThrow('more than 4 GB');
});
