import { writeFile } from 'node:fs/promises';
import { messageOf } from '../core/errors.js';
import type { EndedRun } from '../core/run-state.js';
import { tellOn } from './open-services.js';
import type { Terminal } from './terminal.js';

/** The run's result stands, and is in its trace, whether or not this can be written. */
export async function saveExport(state: EndedRun, path: string, terminal: Terminal): Promise<string | null> {
  const { exportRun } = await import('../report/export.js');
  try {
    await writeFile(path, exportRun(state));
    tellOn(terminal)(`Export: ${path}`);
    return path;
  } catch (error) {
    tellOn(terminal)(`Warning: the export could not be written: ${messageOf(error)}`);
    return null;
  }
}
