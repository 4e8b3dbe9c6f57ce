import type { IncomingMessage } from 'node:http';
import { posix } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { parentFolders } from '../../../core/paths.js';
import type { FoundFile } from '../../../core/ports/sandbox.js';
import { fileIn, type ReadOptions } from './archive.js';
import type { Container } from './container.js';
import { statusOf, TRANSFER_TIMEOUT_MS } from './engine.js';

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

/** Reads one file under `root` through the engine, which no permission stops. `null` if there is no file or link. */
export async function download(
  container: Container,
  root: string,
  path: string,
  options: ReadOptions,
): Promise<FoundFile | null> {
  for (const parent of parentFolders(path)) {
    if ((await kindOf(container, `${root}/${parent}`)) !== 'folder') return null;
  }
  const target = `${root}/${path}`;
  if ((await kindOf(container, target)) !== 'other') return null;

  return container.use(async (abortSignal) => {
    const request = async (top: string) => ({ top, body: await container.api.getArchive({ path: top, abortSignal }) });
    // The engine will not archive a link that leads nowhere but round in a circle, except as part of its folder.
    const { top, body } = await request(target).catch((error) =>
      statusOf(error) === 500 ? request(posix.dirname(target)) : Promise.reject(error),
    );
    const name = posix.relative(posix.dirname(top), target);
    return fileIn(addAbortSignal(abortSignal, body as Readable), { name, path }, options);
  }, TRANSFER_TIMEOUT_MS);
}
