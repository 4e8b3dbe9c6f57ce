import { z } from 'zod';
import { describeError, PRELOAD_PROBES, preload } from './javascript.js';
import { type Finding, failedFile, parseRecords, type ReadingContext, type Runner, unfinished } from './runner.js';

const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run') }),
  z.object({ type: z.literal('open'), file: z.string(), running: z.string().optional() }),
  z.object({ type: z.literal('close'), file: z.string() }),
  z.object({ type: z.literal('error'), file: z.string(), error: z.string() }),
  z.object({
    type: z.literal('test'),
    file: z.string(),
    titles: z.array(z.string()).min(1),
    status: z.enum(['passed', 'failed', 'skipped']),
    error: z.string(),
    project: z.string().nullish(),
  }),
]);
type JournalRecord = z.infer<typeof recordSchema>;

export const vitest = journalRunner('vitest', 'node/vitest-reporter.cjs');
export const mocha = journalRunner('mocha');
export const ava = journalRunner('ava');
export const tape = journalRunner('tape');

/** A runner whose probe writes its report through `journal.cjs`. */
function journalRunner(name: string, ...probes: string[]): Runner {
  return {
    name,
    probes: [...PRELOAD_PROBES, 'node/journal.cjs', `node/${name}.cjs`, ...probes],
    switchOn: (folder) => preload(`${folder}/node/preload.cjs`),
    programs: ['node'],
    read(reports, context) {
      const runs = reports.map((report) => parseRecords(report, recordSchema));
      return runs.flat().length > 0 ? runs.flatMap((records) => readRun(records, context)) : null;
    },
  };
}

function readRun(records: readonly JournalRecord[], context: ReadingContext): Finding[] {
  const open = new Map<string, string | undefined>();
  const brokenFiles: Finding[] = [];
  for (const record of records) {
    if (record.type === 'open') open.set(record.file, record.running);
    if (record.type === 'close') open.delete(record.file);
    if (record.type === 'error') {
      brokenFiles.push(failedFile(record.file, describeError(record.error, record.file, context)));
    }
  }
  const tests = records
    .filter((record) => record.type === 'test')
    // Projects that share a file finish it in any order, and namesakes are numbered in order.
    .sort((a, b) => (a.project ?? '').localeCompare(b.project ?? '', 'en'))
    .map(({ file, titles, status, error }): Finding => {
      if (status !== 'failed') return { file, titles, status };
      return { file, titles, status, failure: describeError(error, file, context) };
    });
  return [...tests, ...brokenFiles, ...[...open].map(([file, running]) => failedFile(file, unfinished(running)))];
}
