import { blobId } from '../../../core/patch.js';
import type { FoundFile } from '../../../core/ports/sandbox.js';
import { foundLink } from '../files.js';
import { MAX_READ_GB, tooMuchToRead } from './archive.js';
import { download } from './download.js';
import { type Listed, recordsIn } from './listing.js';
import { batchesOf, operands, scriptUnder } from './navigation.js';
import { type Shell, tryScript } from './shell.js';

const FILES_PER_REQUEST = 250;
/** What is held in memory at once. A larger file is hashed as it streams from the engine. */
const BYTES_PER_REQUEST = 8 * 2 ** 20;

type Sized = Listed & { size: number };

/** `wc` gives a line to each file, and has no one way to print a name with a line break. */
const isPlain = ({ kind, path }: Listed) => (kind === 'file' || kind === 'executable') && !path.includes('\n');
const namesOf = (files: Listed[]) => operands(files.map(({ path }) => path));
const bytesIn = (files: Sized[]) => files.reduce((sum, { size }) => sum + size, 0);

function* requestsFor(files: Sized[]): Iterable<Sized[]> {
  let request: Sized[] = [];
  let bytes = 0;
  for (const file of files) {
    if (request.length > 0 && bytes + file.size > BYTES_PER_REQUEST) {
      yield request;
      [request, bytes] = [[], 0];
    }
    request.push(file);
    bytes += file.size;
  }
  if (request.length > 0) yield request;
}

/**
 * Reads files through the shell, many to a process. Whatever the shell cannot give, or has changed since it was listed,
 * comes from the engine, one file at a time. Nothing is in progress between two files, so the sandbox can be used then.
 */
export function fileReader(
  shell: Shell,
  root: string,
  maxBytes: number,
): (files: Listed[]) => AsyncIterable<FoundFile> {
  const run = (script: string) => tryScript(shell, `${scriptUnder(root)}\nstep "$root" || exit\n${script}`);
  let bytesLeft = MAX_READ_GB * 2 ** 30;
  const spend = (bytes: number) => {
    bytesLeft -= bytes;
    if (bytesLeft < 0) throw tooMuchToRead(`${MAX_READ_GB} GB of files`);
  };

  async function* fromEngine(files: Listed[]): AsyncIterable<FoundFile> {
    for (const { path } of files) {
      const file = await download(shell.container, root, path, { maxBytes, spend });
      if (file) yield file;
    }
  }

  async function* links(files: Listed[]): AsyncIterable<FoundFile> {
    const reply = await run(String.raw`for link in ${namesOf(files)}; do readlink "$link" || exit; printf '\0'; done`);
    const targets = reply ? [...recordsIn(reply)] : [];
    if (targets.length !== files.length) return yield* fromEngine(files);
    yield* targets.map((line, index) => foundLink(files[index]?.path ?? '', line.subarray(0, -1), maxBytes));
  }

  async function* contents(files: Sized[]): AsyncIterable<FoundFile> {
    const reply = bytesIn(files) <= BYTES_PER_REQUEST ? await run(`cat ${namesOf(files)} || exit`) : null;
    if (reply?.length !== bytesIn(files)) return yield* fromEngine(files);
    spend(reply.length);
    let offset = 0;
    for (const { path, kind, size } of files) {
      const content = reply.subarray(offset, offset + size);
      offset += size;
      // A copy, so that a caller that keeps one file does not keep the whole reply.
      const bytes = size <= maxBytes ? Buffer.from(content) : null;
      yield { path, mode: kind === 'executable' ? '100755' : '100644', blobId: blobId(content), bytes };
    }
  }

  async function* plainFiles(files: Listed[]): AsyncIterable<FoundFile> {
    const lines = (await run(`wc -c ${namesOf(files)} || exit`))?.toString().split('\n') ?? [];
    const sized = files.map((file, index) => ({ ...file, size: Number.parseInt(lines[index] ?? '', 10) }));
    if (!sized.every(({ size }) => size >= 0)) return yield* fromEngine(files);
    for (const request of requestsFor(sized)) yield* contents(request);
  }

  return async function* (files) {
    const isLink = ({ kind }: Listed) => kind === 'link';
    for (const batch of batchesOf(files.filter(isPlain), FILES_PER_REQUEST)) yield* plainFiles(batch);
    for (const batch of batchesOf(files.filter(isLink), FILES_PER_REQUEST)) yield* links(batch);
    yield* fromEngine(files.filter((file) => !isPlain(file) && !isLink(file)));
  };
}
