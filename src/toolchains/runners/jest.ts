import { z } from 'zod';
import { describeError, PRELOAD_PROBES, preload } from './javascript.js';
import { type Finding, failedFile, parseRecords, type ReadingContext, type Runner, unfinished } from './runner.js';

const place = { file: z.string(), project: z.string() };
const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['launch', 'run']) }),
  z.object({ type: z.literal('begin'), ...place }),
  z.object({
    type: z.literal('end'),
    ...place,
    error: z.string().optional(),
    tests: z.array(z.object({ titles: z.array(z.string()).min(1), status: z.string(), error: z.string() })),
  }),
]);
type JestRecord = z.infer<typeof recordSchema>;
type FileRecord = Extract<JestRecord, { file: string }>;

export const jest: Runner = {
  name: 'jest',
  probes: [...PRELOAD_PROBES, 'node/jest.cjs', 'node/jest-reporter.cjs'],
  switchOn: (folder) => preload(`${folder}/node/preload.cjs`),
  programs: ['node'],
  read(reports, context) {
    const runs = reports.map((report) => parseRecords(report, recordSchema));
    // jest stops before it has reporters both when it finds no tests and when its configuration is broken.
    const hasRun = ({ type }: JestRecord) => type !== 'launch' || /No tests found/.test(context.output);
    if (!runs.flat().some(hasRun)) return null;
    return runs.flatMap(lastRecordOfEachFile).flatMap((record) => readFile(record, context));
  },
};

/** Sorted by project, since projects that share a file finish it in any order. */
function lastRecordOfEachFile(records: readonly JestRecord[]): FileRecord[] {
  const files = records.filter((record) => 'file' in record);
  const last = new Map(files.map((record) => [`${record.project}\0${record.file}`, record]));
  return [...last].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, record]) => record);
}

function readFile(record: FileRecord, context: ReadingContext): Finding[] {
  const { file } = record;
  if (record.type === 'begin') return [failedFile(file, unfinished())];
  const tests = record.tests.map(({ titles, status, error }): Finding => {
    if (status === 'failed') return { file, titles, status, failure: describeError(error, file, context) };
    return { file, titles, status: status === 'passed' ? 'passed' : 'skipped' };
  });
  return record.error === undefined ? tests : [...tests, failedFile(file, describeError(record.error, file, context))];
}
