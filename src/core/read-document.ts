import { posix } from 'node:path';
import { linkDestination, parentFolders } from './paths.js';
import type { BaseTree } from './ports/source.js';
import { decodeText } from './text.js';

const MAX_LINKS = 8;
const MAX_BYTES = 1_000_000;

export type Document =
  /** `path` is where the links, if any, led. */
  | { kind: 'text'; path: string; text: string }
  /** `reason` completes a sentence that begins with the file's name. */
  | { kind: 'skipped'; reason: string };

const skipped = (reason: string): Document => ({ kind: 'skipped', reason });

/** A file that people wrote for others to read, with `\n` for line ends. Links are followed only inside the tree. */
export async function readDocument(tree: BaseTree, path: string, linksFollowed = 0): Promise<Document> {
  const link = [...parentFolders(path), path].find((part) => tree.entries.get(part)?.mode === '120000');
  if (link) {
    if (linksFollowed === MAX_LINKS) return skipped('is a link that leads in a circle');
    const destination = linkDestination(link, String((await tree.read(link))?.bytes));
    if (destination === null) return skipped('is a link that leads out of the repository');
    return readDocument(tree, posix.join(destination, path.slice(link.length)), linksFollowed + 1);
  }
  if ((tree.entries.get(path)?.size ?? 0) > MAX_BYTES) return skipped('is too large');
  const file = await tree.read(path);
  if (!file) return skipped(linksFollowed > 0 ? 'is a link to a file that does not exist' : 'does not exist');
  const text = decodeText(file.bytes).replace(/\r\n?/g, '\n');
  return text.includes('\0') ? skipped('is not text') : { kind: 'text', path, text };
}
