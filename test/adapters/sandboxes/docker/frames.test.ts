import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { splitFrames } from '../../../../src/adapters/sandboxes/docker/frames.js';

const frame = (stream: 1 | 2, text: string) =>
  Buffer.from([stream, 0, 0, 0, 0, 0, 0, text.length, ...Buffer.from(text)]);

async function split(chunks: Buffer[]): Promise<string[]> {
  const parts: [Buffer[], Buffer[]] = [[], []];
  await splitFrames(Readable.from(chunks), { write: (b) => parts[0].push(b) }, { write: (b) => parts[1].push(b) });
  return parts.map((part) => Buffer.concat(part).toString());
}

it('separates the outputs wherever the stream is cut', async () => {
  const bytes = Buffer.concat([frame(1, 'a long line, '), frame(2, 'error'), frame(1, ''), frame(1, 'end')]);
  for (let cut = 0; cut <= bytes.length; cut += 1) {
    expect(await split([bytes.subarray(0, cut), bytes.subarray(cut)])).toEqual(['a long line, end', 'error']);
  }
});

it('takes a great many frames in one chunk', async () => {
  expect(await split([Buffer.concat(Array(30_000).fill(frame(1, '.')))])).toEqual(['.'.repeat(30_000), '']);
});
