import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { withDir } from 'tmp-promise';
import { folderSource } from '../../adapters/git/folder.js';
import { PatchPilotError } from '../../core/errors.js';
import { isTreePath, parentFolders } from '../../core/paths.js';
import type { Source } from '../../core/ports/source.js';
import { oneLine } from '../../core/text.js';
import type { DemoLimits } from './limits.js';

export interface PastedFile {
  path: string;
  content: string;
}

/** No hidden file: those are where a repository chooses images and services, and configures git. */
const PLAIN_PATH = /^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,59}(\/[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,59}){0,7}$/u;

const usage = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);

/** Throws `usage`. */
export function checkFiles(pasted: readonly PastedFile[], limits: DemoLimits): PastedFile[] {
  if (pasted.length > limits.files) throw usage(`The demo takes ${limits.files} files at most.`, 'Leave some out.');
  if (pasted.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0) > limits.bytes)
    throw usage(`The files may hold ${limits.bytes / 1024} KB together.`, 'Keep only what shows the bug.');
  const files = pasted.map(({ path, content }) => ({ path: path.replaceAll('\\', '/').replace(/^\.\//, ''), content }));
  const taken = new Set(files.flatMap(({ path }) => parentFolders(path.toLowerCase())));
  for (const { path } of files) {
    const name = `"${oneLine(path, 100)}"`;
    if (!PLAIN_PATH.test(path) || !isTreePath(path))
      throw usage(`${name} is not a plain path.`, 'Write one like src/cart.js, with no part that begins with a dot.');
    if (taken.has(path.toLowerCase())) throw usage(`${name} names two files, or a folder too.`, 'Rename one.');
    taken.add(path.toLowerCase());
  }
  return files;
}

export function pastedSource(files: readonly PastedFile[]): Source {
  return (signal) =>
    withDir(
      async ({ path: folder }) => {
        for (const { path, content } of files) {
          await mkdir(dirname(join(folder, path)), { recursive: true });
          await writeFile(join(folder, path), content);
        }
        return folderSource(folder)(signal);
      },
      { prefix: 'patchpilot-pasted', unsafeCleanup: true },
    );
}
