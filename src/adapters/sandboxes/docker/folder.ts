import type { Folder } from '../../../core/ports/sandbox.js';
import { isStorablePath } from '../files.js';
import { download } from './download.js';
import { lookAt, walk } from './listing.js';
import { fileReader } from './reading.js';
import type { Shell } from './shell.js';
import { writeFiles } from './writing.js';

export function containerFolder(shell: Shell, root: string): Folder {
  const { container } = shell;
  return {
    path: root,

    async read(path, maxBytes) {
      container.assertPresent();
      if (!isStorablePath(path)) return null;
      // The engine can read while a command is running.
      if (shell.isBusy) return download(container, root, path, { maxBytes });
      const found = await lookAt(shell, root, path);
      if (!found || found.kind === 'folder') return null;
      for await (const file of fileReader(shell, root, maxBytes)([found])) return file;
      return null;
    },

    async write(changes) {
      container.assertPresent();
      await writeFiles(shell, root, changes);
    },

    async *scan({ maxBytes, skipFolder = () => false, skipFile }) {
      const read = fileReader(shell, root, maxBytes);
      for await (const files of walk(shell, root, skipFolder)) {
        for await (const file of read(files.filter(({ path }) => !skipFile?.(path)))) {
          container.assertPresent();
          yield file;
        }
      }
    },
  };
}
