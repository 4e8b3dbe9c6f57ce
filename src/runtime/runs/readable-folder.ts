import { viewFolder } from '../../adapters/git/views.js';
import type { ReadableTree } from '../../core/ports/source.js';

/** The folder's files where they are, for commands that need no copy. */
export async function readableFolder(folder: string, signal: AbortSignal): Promise<ReadableTree> {
  const view = await viewFolder(folder, signal);
  return {
    ...view,
    async read(path) {
      for await (const file of view.files(view.entries.has(path) ? [path] : [])) return file;
      return null;
    },
  };
}
