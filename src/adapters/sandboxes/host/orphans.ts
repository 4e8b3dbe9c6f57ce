import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeAll } from '../disk.js';
import type { GoneMarks } from '../owner.js';

/** Removes the temporary folders, of sandboxes and of clones, whose names begin with the mark of a worker that is gone. */
export async function sweepFolders(goneMarks: GoneMarks, onError: (error: unknown) => void): Promise<void> {
  const names = await readdir(tmpdir());
  const gone = await goneMarks();
  for (const name of names) {
    const mark = /^patchpilot-([0-9a-f]{8})/.exec(name)?.[1];
    if (mark && gone.has(mark)) await removeAll(join(tmpdir(), name)).catch(onError);
  }
}
