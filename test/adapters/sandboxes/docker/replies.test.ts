import { expect, it } from '@jest/globals';
import { replyReader } from '../../../../src/adapters/sandboxes/docker/replies.js';

function readInChunks(text: string, size: number) {
  const body: Buffer[] = [];
  const trailers: string[] = [];
  const reader = replyReader('MARK', { write: (chunk) => body.push(chunk) }, (trailer) => trailers.push(trailer));
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += size) reader.write(bytes.subarray(start, start + size));
  reader.flush();
  return { body: Buffer.concat(body).toString(), trailers };
}

it.each([
  ['a reply', '€ MAR MA\nMMARK 3 0\n', '€ MAR MA\nM', ['3 0']],
  ['an empty reply', 'MARK 0\n', '', ['0']],
  ['only the first reply', 'aMARK 1\nbMARK 0\n', 'a', ['1']],
  ['all the output of a shell that died', 'go MAR', 'go MAR', []],
  ['no more than a little of an endless trailer', `MARK${'x'.repeat(200)}`, '', ['x'.repeat(64)]],
])('reads %s, wherever it is split', (_title, text, body, trailers) => {
  for (let size = 1; size <= text.length; size++) expect(readInChunks(text, size)).toEqual({ body, trailers });
});
