import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import { PatchPilotError } from '../../../core/errors.js';
import type { FoundFile } from '../../../core/ports/sandbox.js';
import { foundFile, foundLink } from '../files.js';

export const MAX_READ_GB = 4;

export interface ReadOptions {
  maxBytes: number;
  /** Told a file's size before it is read, and may throw. */
  spend?(bytes: number): void;
}

export function tooMuchToRead(amount: string): PatchPilotError {
  return new PatchPilotError(
    'patch_invalid',
    `The sandbox holds more than ${amount}, which is too much to read back.`,
    'Have the build and the tests delete their large outputs, or write them outside the workspace.',
  );
}

/** Reads the file or link called `name` out of a tar that untrusted code has shaped. Nothing is unpacked. */
export async function fileIn(
  chunks: AsyncIterable<Buffer>,
  { name, path }: { name: string; path: string },
  { maxBytes, spend }: ReadOptions,
): Promise<FoundFile | null> {
  const parser = extract();
  // A failure on either side destroys the parser, and so reaches the loop below.
  pipeline(Readable.from(chunks), parser as unknown as Writable).catch(() => {});
  let totalBytes = 0;
  for await (const entry of parser) {
    const { header } = entry;
    totalBytes += header.size;
    if (totalBytes > MAX_READ_GB * 2 ** 30) throw tooMuchToRead(`${MAX_READ_GB} GB of files`);
    if (header.name !== name) {
      entry.resume();
      continue;
    }
    if (header.type === 'symlink') return foundLink(path, Buffer.from(header.linkname), maxBytes);
    if (header.type !== 'file') return null;
    spend?.(header.size);
    return await foundFile(path, header, entry as AsyncIterable<Buffer>, maxBytes);
  }
  return null;
}
