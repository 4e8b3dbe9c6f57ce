import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import type { FoundFile } from '../../../core/ports/sandbox.js';
import { type ArchiveOptions, filesIn, tooMuchToRead } from './archive.js';
import type { Container } from './container.js';
import { statusOf, TRANSFER_TIMEOUT_MS } from './engine.js';

const MAX_ARCHIVE_GB = 4;
const CHUNK_BYTES = 256 * 1024;
/** The top bit of a file mode, as Go writes it. */
const FOLDER_BIT = 2 ** 31;

/** What is at a path. A link at its end is not followed, but one among its parents is. */
export function kindOf(container: Container, path: string): Promise<'folder' | 'other' | 'missing'> {
  return container.use(async (abortSignal) => {
    try {
      const reply: IncomingMessage = await container.api.infoArchive({ path, abortSignal });
      const stat = Buffer.from(String(reply.resume().headers['x-docker-container-path-stat']), 'base64');
      return JSON.parse(stat.toString()).mode >= FOLDER_BIT ? 'folder' : 'other';
    } catch (error) {
      // The same statuses stand for a missing container and a broken one.
      const { State } = await container.api.inspect({ abortSignal });
      if (!State.Running || statusOf(error) === undefined) throw error;
      return statusOf(error) === 404 ? 'missing' : 'other';
    }
  });
}

/** Saves an archive that holds the path, and returns the folder that the names in it start from. */
function save(container: Container, path: string, spool: FileHandle): Promise<string> {
  return container.use(async (abortSignal) => {
    const request = async (top: string) => ({ top, body: await container.api.getArchive({ path: top, abortSignal }) });
    // The engine will not archive a link that leads nowhere but round in a circle, except as part of its folder.
    const { top, body } = await request(path).catch((error) =>
      statusOf(error) === 500 && posix.dirname(path) !== '/' ? request(posix.dirname(path)) : Promise.reject(error),
    );
    let bytes = 0;
    for await (const chunk of addAbortSignal(abortSignal, body as Readable)) {
      bytes += chunk.length;
      if (bytes > MAX_ARCHIVE_GB * 2 ** 30) throw tooMuchToRead(`${MAX_ARCHIVE_GB} GB of files`);
      await spool.appendFile(chunk);
    }
    return posix.dirname(top);
  }, TRANSFER_TIMEOUT_MS);
}

async function* chunksOf(spool: FileHandle): AsyncIterable<Buffer> {
  for (let position = 0; ; position += CHUNK_BYTES) {
    const { buffer, bytesRead } = await spool.read({ buffer: Buffer.alloc(CHUNK_BYTES), position });
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

/**
 * The files at or under an absolute path. The engine locks the container while an archive is being read, so a caller
 * that used the sandbox between two files would wait for ever. The archive therefore goes, still packed, to a
 * temporary file, which has no name and so cannot be left behind.
 */
export async function* download(
  container: Container,
  path: string,
  options: Omit<ArchiveOptions, 'origin'>,
): AsyncIterable<FoundFile> {
  const spoolPath = join(tmpdir(), `patchpilot-${randomUUID()}.tar`);
  const spool = await open(spoolPath, 'wx+', 0o600);
  try {
    await unlink(spoolPath);
    const origin = await save(container, path, spool);
    for await (const file of filesIn(() => chunksOf(spool), { ...options, origin })) {
      container.assertPresent();
      yield file;
    }
  } finally {
    await spool.close();
  }
}
