import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { PatchPilotError } from '../../core/errors.js';
import { blobId, type FileChange, type FileState } from '../../core/patch.js';
import { isTreePath } from '../../core/paths.js';
import type { FoundFile } from '../../core/ports/sandbox.js';
import { oneLine } from '../../core/text.js';

const MAX_NAME_BYTES = 255;
/** Linux allows 4,096 bytes, and the sandbox's own folder takes some. */
const MAX_PATH_BYTES = 3800;

export type PlacedFile = FileState & { path: string };

/** A tree path that a file system can hold. */
export function isStorablePath(path: string): boolean {
  const hasShortNames = path.split('/').every((name) => Buffer.byteLength(name) <= MAX_NAME_BYTES);
  return isTreePath(path) && hasShortNames && Buffer.byteLength(path) <= MAX_PATH_BYTES;
}

function isStorable({ mode, bytes }: FileState): boolean {
  return mode !== '120000' || (bytes.length > 0 && bytes.length <= MAX_PATH_BYTES && !bytes.includes(0));
}

/** Checks every change before any is made. Of two changes to a path, the later wins. */
export function sortChanges(changes: readonly Pick<FileChange, 'path' | 'after'>[]): {
  deleted: string[];
  written: PlacedFile[];
} {
  const bad = changes.find(({ path, after }) => !isStorablePath(path) || (after && !isStorable(after)));
  if (bad) {
    throw new PatchPilotError(
      'patch_invalid',
      `${oneLine(JSON.stringify(bad.path), 200)} cannot be written in the sandbox.`,
      'Use a relative path of ordinary length, inside the tree and outside .git, and give each link a target.',
    );
  }
  const latest = [...new Map(changes.map(({ path, after }) => [path, after]))];
  return {
    deleted: latest.flatMap(([path, after]) => (after ? [] : [path])),
    written: latest.flatMap(([path, after]) => (after ? [{ ...after, path }] : [])),
  };
}

/**
 * Where Python caches a source file: `<prefix>*.pyc` in `folder`. Writing the source deletes these, because
 * `python -I`, tox and compileall make them whatever the environment says.
 */
export function bytecodeOf(path: string): { folder: string; prefix: string } | null {
  const { dir, name, ext } = posix.parse(path);
  return ext === '.py' ? { folder: posix.join(dir, '__pycache__'), prefix: `${name}.` } : null;
}

export function foundLink(path: string, target: Buffer, maxBytes: number): FoundFile {
  return { path, mode: '120000', blobId: blobId(target), bytes: target.length <= maxBytes ? target : null };
}

/** Hashes a file of any size, and holds on to its bytes only if it is small enough. */
export async function foundFile(
  path: string,
  { mode, size }: { mode: number; size: number },
  content: AsyncIterable<Buffer>,
  maxBytes: number,
): Promise<FoundFile> {
  const hash = createHash('sha1').update(`blob ${size}\0`);
  const chunks: Buffer[] | null = size <= maxBytes ? [] : null;
  for await (const chunk of content) {
    hash.update(chunk);
    chunks?.push(chunk);
  }
  return {
    path,
    mode: mode & 0o100 ? '100755' : '100644',
    blobId: hash.digest('hex'),
    bytes: chunks && Buffer.concat(chunks),
  };
}
