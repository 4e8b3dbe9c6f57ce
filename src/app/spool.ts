import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { join } from 'node:path';

/** A file to write and then read. It loses its name at once, so not even a killed process leaves it behind. */
export async function withSpool(
  folder: string,
  use: (writer: FileHandle, reader: FileHandle) => Promise<void>,
): Promise<void> {
  const path = join(folder, `spool-${randomUUID()}`);
  const writer = await open(path, 'wx', 0o600);
  try {
    const reader = await open(path).finally(() => rm(path));
    await use(writer, reader).finally(() => reader.close());
  } finally {
    await writer.close();
  }
}
