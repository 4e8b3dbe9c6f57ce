import { mapCode } from '../../src/codemap/map.js';
import { blobId } from '../../src/core/patch.js';
import type { PastCommit, TreeView } from '../../src/core/ports/source.js';

export const { signal } = new AbortController();

/** A tree in memory, which notes each file that is read. */
export function viewOf(
  texts: Record<string, string | Buffer>,
  history: PastCommit[] = [],
): TreeView & { reads: string[] } {
  const bytesOf = (path: string) => Buffer.from(texts[path] ?? '');
  const mode = '100644';
  const reads: string[] = [];
  return {
    origin: 'memory',
    reads,
    entries: new Map(
      Object.keys(texts).map((path) => [path, { mode, blobId: blobId(bytesOf(path)), size: bytesOf(path).length }]),
    ),
    async *files(paths = Object.keys(texts)) {
      for (const path of paths) {
        reads.push(path);
        yield { path, mode, bytes: bytesOf(path) };
      }
    },
    history: async () => history,
  };
}

export const mapOf = (texts: Record<string, string | Buffer>) => mapCode(viewOf(texts), signal);
