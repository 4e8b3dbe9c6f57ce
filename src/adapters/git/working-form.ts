import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { diffArrays } from 'diff';
import type { FileChange, FileState, Patch } from '../../core/patch.js';
import { isBinary } from '../../core/text.js';
import { checkedOutWithCrlf, committedWithLf, hasCrlf, toLf } from './line-ends.js';
import { readWorkingFile } from './working-files.js';

/** A change of more lines is a rewrite, and not worth the time to match line by line. */
const MAX_EDIT_LINES = 2000;

/**
 * A patch is made on files as git would commit them. This gives the same change for the files as they are in the
 * folder: each keeps its line ends, and a new one gets those that a checkout would give it.
 */
export async function inWorkingForm(root: string, patch: Patch, platform = process.platform): Promise<Patch> {
  const withCrlf = new Map(patch.flatMap((change) => crlfFormOf(root, change)));
  const added = patch.filter(({ before, after }) => !before && isText(after)).map(({ path }) => path);
  const [converted, addedWithCrlf] = await Promise.all([
    committedWithLf(root, [...withCrlf.keys()]),
    checkedOutWithCrlf(root, added, platform),
  ]);

  return patch.map(({ path, before, after }) => {
    if (after && addedWithCrlf.has(path)) return { path, before, after: { ...after, bytes: toCrlf(after.bytes) } };
    const onDisk = withCrlf.get(path);
    if (!before || !onDisk || !converted.has(path)) return { path, before, after };
    return {
      path,
      before: { ...before, bytes: onDisk },
      after: isText(after) ? { ...after, bytes: withLineEndsOf(onDisk, after.bytes) } : after,
    };
  });
}

function isText(file: FileState | null): file is FileState {
  return file !== null && file.mode !== '120000' && !isBinary(file.bytes);
}

/** The file's bytes, if they are what the change starts from but for their line ends. */
function crlfFormOf(root: string, { path, before }: FileChange): [string, Buffer][] {
  if (!before || before.mode === '120000') return [];
  try {
    if (!lstatSync(join(root, path)).isFile()) return [];
    const bytes = readWorkingFile(root, { path, mode: before.mode });
    return hasCrlf(bytes) && toLf(bytes).equals(before.bytes) ? [[path, bytes]] : [];
  } catch {
    // Whoever writes the patch reports a file that is gone or unreadable.
    return [];
  }
}

function toCrlf(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
}

/** Lines that stay keep their own ends, even in a file that mixes both kinds. New lines end in CRLF. */
function withLineEndsOf(original: Buffer, edited: Buffer): Buffer {
  const linesOf = (bytes: Buffer) => bytes.toString('latin1').split(/(?<=\n)/);
  const parts = diffArrays(linesOf(toLf(original)), linesOf(toLf(edited)), { maxEditLength: MAX_EDIT_LINES });
  if (!parts) return toCrlf(edited);
  const unread = linesOf(original);
  return Buffer.concat(
    parts.map(({ added, removed, value }) => {
      if (added) return toCrlf(Buffer.from(value.join(''), 'latin1'));
      const lines = unread.splice(0, value.length);
      return Buffer.from(removed ? '' : lines.join(''), 'latin1');
    }),
  );
}
