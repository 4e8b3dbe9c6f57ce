import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract, type Header } from 'tar-stream';
import { PatchPilotError } from '../../../core/errors.js';
import type { FoundFile } from '../../../core/ports/sandbox.js';
import { count } from '../../../core/text.js';
import { foundFile, foundLink, isStorablePath } from '../files.js';

const MAX_HARD_LINKS = 100_000;

export interface ArchiveOptions {
  /** The absolute folder that the archive's names start from. */
  origin: string;
  /** The absolute folder that reported paths start from. Nothing outside it is reported. */
  folder: string;
  isWanted(path: string): boolean;
  maxBytes: number;
}

export function tooMuchToRead(amount: string): PatchPilotError {
  return new PatchPilotError(
    'patch_invalid',
    `The sandbox holds more than ${amount}, which is too much to read back.`,
    'Have the build and the tests delete their large outputs, or write them outside the workspace.',
  );
}

/** The part of an entry that its reader leaves is dropped. */
async function* entriesIn(chunks: AsyncIterable<Buffer>): AsyncIterable<AsyncIterable<Buffer> & { header: Header }> {
  const parser = extract();
  // A failure on either side destroys the parser, and so reaches the loop below.
  pipeline(Readable.from(chunks), parser as unknown as Writable).catch(() => {});
  for await (const entry of parser) {
    yield entry as typeof entry & AsyncIterable<Buffer>;
    entry.resume();
  }
}

/** Reads the files and links out of a tar that untrusted code has shaped. Nothing is unpacked. */
export async function* filesIn(read: () => AsyncIterable<Buffer>, options: ArchiveOptions): AsyncIterable<FoundFile> {
  const { origin, folder, isWanted, maxBytes } = options;
  const wantedPath = (name: string) => {
    const absolute = `${origin === '/' ? '' : origin}/${name}`;
    const path = absolute.slice(folder.length + 1);
    return absolute.startsWith(`${folder}/`) && isStorablePath(path) && isWanted(path) ? path : null;
  };
  const describe = (path: string, entry: AsyncIterable<Buffer> & { header: Header }) => {
    const { header } = entry;
    if (header.type === 'symlink') return foundLink(path, Buffer.from(header.linkname), maxBytes);
    return header.type === 'file' ? foundFile(path, header, entry, maxBytes) : null;
  };

  const aliases = new Map<string, string[]>();
  let hardLinks = 0;
  for await (const entry of entriesIn(read())) {
    const { name, type, linkname } = entry.header;
    const path = wantedPath(name);
    if (path && type === 'link') {
      if (++hardLinks > MAX_HARD_LINKS) throw tooMuchToRead(count(MAX_HARD_LINKS, 'hard link'));
      if (!aliases.get(linkname)?.push(path)) aliases.set(linkname, [path]);
    }
    const file = path && (await describe(path, entry));
    if (file) yield file;
  }
  if (aliases.size === 0) return;

  // A hard link has no content and names an earlier entry. A second pass saves keeping every file just in case.
  for await (const entry of entriesIn(read())) {
    const paths = aliases.get(entry.header.name);
    const file = paths && (await describe('', entry));
    if (file) yield* paths.map((path) => ({ ...file, path }));
  }
}
