import { chmod, lstat, open, readlink, rename, symlink, unlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { z } from 'zod';

/**
 * Where an install recorded the folder that it ran in: virtualenvs, editable installs, scripts' first lines, build
 * caches. Paths are relative, with one character for each byte, as not all names are UTF-8.
 */
export const relocationSchema = z.object({
  token: z.string(),
  files: z.array(z.object({ path: z.string(), offsets: z.array(z.number()), modifiedAt: z.number() })),
  /** Links with the token in their target. */
  links: z.array(z.string()),
  /** Entries with the token in their own name, parents first. */
  names: z.array(z.string()),
});
export type Relocation = z.infer<typeof relocationSchema>;

export function bytesOf(top: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${top}/`), Buffer.from(path, 'latin1')]);
}

async function rewrite(location: Buffer, { offsets, modifiedAt }: Relocation['files'][number], token: string) {
  const { mode } = await lstat(location);
  const isReadOnly = (mode & 0o200) === 0;
  if (isReadOnly) await chmod(location, mode | 0o200);
  const file = await open(location, 'r+');
  try {
    await Promise.all(offsets.map((offset) => file.write(token, offset)));
    await file.utimes(modifiedAt, modifiedAt);
    if (isReadOnly) await file.chmod(mode);
  } finally {
    await file.close();
  }
}

/** Makes a fresh copy in `top` refer to itself. Tokens have one length, so even a binary's offsets hold. */
export async function relocate(top: string, relocation: Relocation, token: string): Promise<void> {
  const moved = (text: string) => text.replaceAll(relocation.token, token);
  for (const file of relocation.files) await rewrite(bytesOf(top, file.path), file, token);
  for (const path of relocation.links) {
    const link = bytesOf(top, path);
    const target = await readlink(link, 'latin1');
    await unlink(link);
    await symlink(Buffer.from(moved(target), 'latin1'), link);
  }
  for (const path of relocation.names.toReversed()) {
    const { dir, base } = posix.parse(path);
    await rename(bytesOf(top, path), bytesOf(top, `${dir}/${moved(base)}`));
  }
}
