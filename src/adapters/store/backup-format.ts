import { pipeline as join, type Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { z } from 'zod';
import { messageOf, PatchPilotError } from '../../core/errors.js';

/**
 * A backup is gzipped lines of JSON: a header, then each table's name followed by its rows, the sequences, and a count.
 * Rows are objects, which only the database parses, so that no number loses digits. The other lines are arrays.
 * Raise the version with any change that an older reader could not take, and keep reading the older forms.
 */
const VERSION = 1;
const FORMAT = 'patchpilot-backup';

const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.int().min(1),
  /** How many migrations the database had had. */
  migrations: z.int().min(1),
  createdAt: z.string(),
});
const markSchema = z.union([
  z.tuple([z.literal('table'), z.string()]),
  z.tuple([z.literal('sequence'), z.string(), z.string().regex(/^-?\d+$/)]),
  z.tuple([z.literal('end'), z.int()]),
]);

export type Entry =
  | { kind: 'header'; migrations: number; createdAt: string }
  | { kind: 'table'; name: string }
  | { kind: 'row'; json: string }
  | { kind: 'sequence'; name: string; value: string };

export function encodeBackup(entries: AsyncIterable<Entry>, destination: Writable): Promise<void> {
  return pipeline(inChunks(linesOf(entries)), createGzip({ level: 1 }), destination);
}

async function* linesOf(entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  let count = 0;
  for await (const entry of entries) {
    count++;
    yield lineOf(entry);
  }
  yield JSON.stringify(['end', count]);
}

function lineOf(entry: Entry): string {
  switch (entry.kind) {
    case 'header':
      return JSON.stringify({
        format: FORMAT,
        version: VERSION,
        migrations: entry.migrations,
        createdAt: entry.createdAt,
      });
    case 'table':
      return JSON.stringify(['table', entry.name]);
    case 'row':
      return entry.json;
    case 'sequence':
      return JSON.stringify(['sequence', entry.name, entry.value]);
  }
}

/** Each write to gzip is a trip to another thread, which costs more than compressing one line. */
async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = '';
  for await (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < 2 ** 18) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** The header comes first. Damage may show only at the very end, so nothing is certain until this has returned. */
export async function* decodeBackup(bytes: Readable): AsyncGenerator<Entry> {
  let count = 0;
  let hasEnded = false;
  try {
    for await (const line of splitLines(join(bytes, createGunzip(), () => {}))) {
      if (hasEnded) throw damagedBackup('something follows its end');
      const entry = count === 0 ? parseHeader(line) : parseLine(line);
      if (entry.kind !== 'end') yield entry;
      else if (entry.count === count) hasEnded = true;
      else throw damagedBackup(`it holds ${count} lines, and should hold ${entry.count}`);
      count++;
    }
  } catch (cause) {
    throw cause instanceof PatchPilotError ? cause : damagedBackup(messageOf(cause), cause);
  }
  if (!hasEnded) throw damagedBackup('its end is missing');
}

function parseHeader(line: string): Entry {
  const json: unknown = JSON.parse(line);
  const known = headerSchema.pick({ format: true, version: true }).safeParse(json);
  if (known.success && known.data.version > VERSION) throw newerBackup();
  const header = headerSchema.safeParse(json);
  if (!header.success) throw damagedBackup('it does not begin like one');
  return { kind: 'header', migrations: header.data.migrations, createdAt: header.data.createdAt };
}

function parseLine(line: string): Entry | { kind: 'end'; count: number } {
  if (line.startsWith('{')) return { kind: 'row', json: line };
  const { data: mark } = markSchema.safeParse(JSON.parse(line));
  if (!mark) throw damagedBackup('it holds a line of an unknown kind');
  if (mark[0] === 'end') return { kind: 'end', count: mark[1] };
  return mark[0] === 'table' ? { kind: 'table', name: mark[1] } : { kind: 'sequence', name: mark[1], value: mark[2] };
}

/** Not `readline`, which in some versions of Node also splits at U+2028. */
async function* splitLines(stream: Readable): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    const [first, ...others]: string[] = chunk.split('\n');
    rest += first;
    for (const next of others) {
      yield rest;
      rest = next;
    }
  }
  if (rest) yield rest;
}

export const damagedBackup = (how: string, cause?: unknown) =>
  new PatchPilotError(
    'store_failed',
    `The file is damaged, cut short or no backup of PatchPilot's: ${how}. Nothing was restored.`,
    'Use another file that `patchpilot backup` wrote, just as it was written.',
    { cause },
  );

export const newerBackup = () =>
  new PatchPilotError(
    'store_failed',
    'The backup was written by a newer PatchPilot. Nothing was restored.',
    'Upgrade PatchPilot.',
  );
