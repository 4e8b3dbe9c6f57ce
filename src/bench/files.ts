import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, PatchPilotError } from '../core/errors.js';

/** However the process ends, the file is either the old one or the new one. */
export async function replaceFile(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(`${path}.part`, text);
    await rename(`${path}.part`, path);
  } catch (cause) {
    const message = `${path} cannot be written: ${messageOf(cause)}`;
    throw new PatchPilotError('store_failed', message, 'Give --out a folder that you may write to.', { cause });
  }
}
