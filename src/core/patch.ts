import { createHash } from 'node:crypto';
import { z } from 'zod';

/** The most that the files of one patch may hold together, after the change. */
export const MAX_PATCH_BYTES = 10 * 1024 * 1024;

const bytesSchema = z.codec(
  z.string(),
  z.custom<Buffer>((value) => Buffer.isBuffer(value)),
  { decode: (text) => Buffer.from(text, 'base64'), encode: (bytes) => bytes.toString('base64') },
);

/** Git's modes: a file, an executable, and a symbolic link whose bytes are its target. */
const modeSchema = z.enum(['100644', '100755', '120000']);
const fileStateSchema = z.object({ mode: modeSchema, bytes: bytesSchema });
const fileChangeSchema = z.object({
  path: z.string(),
  before: fileStateSchema.nullable(),
  after: fileStateSchema.nullable(),
});
export const patchSchema = z.array(fileChangeSchema);

export type FileMode = z.infer<typeof modeSchema>;
export type FileState = z.infer<typeof fileStateSchema>;
/** `null` is "no such file", so a rename is a deletion and an addition. Paths are relative, with forward slashes. */
export type FileChange = z.infer<typeof fileChangeSchema>;
/** Paths, modes and bytes, sorted by path. A diff is only its rendering. */
export type Patch = FileChange[];

/** Git's name for these bytes. */
export function blobId(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

export function isSameFile(a: FileState | null, b: FileState | null): boolean {
  return a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b;
}

/** Makes a patch of changes to one base. Of two changes to a path, the later wins; one that changes nothing goes. */
export function toPatch(changes: readonly FileChange[]): Patch {
  return [...new Map(changes.map((change) => [change.path, change])).values()]
    .filter(({ before, after }) => !isSameFile(before, after))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function pathsOf(patch: Patch): string[] {
  return patch.map(({ path }) => path);
}

/** Equal for two patches exactly when they make the same change. */
export function hashPatch(patch: Patch): string {
  const name = (file: FileState | null) => file && [file.mode, createHash('sha256').update(file.bytes).digest('hex')];
  const changes = patch.map(({ path, before, after }) => [path, name(before), name(after)]);
  return createHash('sha256').update(JSON.stringify(changes)).digest('hex');
}
