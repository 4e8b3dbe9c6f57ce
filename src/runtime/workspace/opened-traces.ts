import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseLines } from '../../adapters/store/file-store.js';
import { hasCode, PatchPilotError } from '../../core/errors.js';
import { type RunEvent, serializeEvent } from '../../core/events.js';
import { decodeText } from '../../core/text.js';
import { EVENTS_FILE, makeTraceFolder } from '../runs/trace.js';
import { saveNote, workspaceFolder } from './traces.js';

/** Keeps a copy of a log from elsewhere. The same one always gets the same id, which is returned. */
export async function keepTrace(home: string, bytes: Buffer): Promise<string> {
  const text = eventsIn(decodeText(bytes))
    .map((event) => `${serializeEvent(event)}\n`)
    .join('');
  // It sorts before the runs' own names, which begin with their year.
  const id = `0-${createHash('sha256').update(text).digest('hex').slice(0, 16)}`;
  const trace = await makeTraceFolder(workspaceFolder(home), id);
  await saveNote(trace, { origin: 'cli', repository: 'Opened traces', folder: null });
  await writeFile(join(trace, EVENTS_FILE), text);
  return id;
}

function eventsIn(text: string): RunEvent[] {
  try {
    // A process that was killed may have left half a line.
    const events = parseLines(text.trimEnd().endsWith('}') ? text : text.slice(0, text.lastIndexOf('\n') + 1));
    if (events[0]?.type === 'run_started' && events.every(({ seq }, index) => seq === index + 1)) return events;
  } catch (error) {
    if (!hasCode(error, 'store_failed')) throw error;
  }
  throw new PatchPilotError(
    'usage',
    'That is not the log of one run, or it comes from a newer PatchPilot.',
    "Choose the file events.jsonl in a run's folder, under .patchpilot/traces.",
  );
}
