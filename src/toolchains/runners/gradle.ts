import { z } from 'zod';
import { compileFailure } from './compile-errors.js';
import { classFinder, placeInClass, withoutForeignFrames } from './jvm-classes.js';
import { buildResult, type Finding, parseRecords, type Runner, unfinished } from './runner.js';

const place = { task: z.string(), folder: z.string(), className: z.string(), name: z.string() };
const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), sources: z.array(z.string()) }),
  z.object({ type: z.literal('broken') }),
  z.object({ type: z.literal('died'), task: z.string() }),
  z.object({ type: z.literal('begin'), ...place }),
  z.object({
    type: z.literal('end'),
    ...place,
    result: z.enum(['SUCCESS', 'FAILURE', 'SKIPPED']),
    message: z.string(),
  }),
]);
type GradleRecord = z.infer<typeof recordSchema>;
type TestRecord = Extract<GradleRecord, { name: string }>;

/** Gradle writes its XML only when a task ends, so the probe listens to the tests themselves. */
export const gradle: Runner = {
  name: 'gradle',
  probes: ['patchpilot.gradle'],
  programs: [],
  read(reports, { clean, output, exitCode }) {
    const records = reports.flatMap((report) => parseRecords(report, recordSchema));
    const findClass = classFinder(records.flatMap((record) => (record.type === 'run' ? record.sources : [])));
    const tests = latestOfEachTest(records).map((record) => ({
      ...placeInClass(record, findClass(record.className, record.folder)),
      ...outcomeOf(record),
    }));
    const findings = tests.map(withoutForeignFrames);
    if (records.some(({ type }) => type === 'broken')) return [buildResult(compileFailure(clean(output))), ...findings];
    return tests.length > 0 || (records.length > 0 && exitCode === 0) ? [buildResult(null), ...findings] : null;
  },
};

/** The end of each test, or its beginning if it had no end. */
function latestOfEachTest(records: readonly GradleRecord[]): TestRecord[] {
  const ended: TestRecord[] = [];
  const running = new Map<string, TestRecord>();
  for (const record of records) {
    if (record.type === 'died') {
      // Gradle calls the test that ended its JVM skipped.
      const index = ended.findLastIndex(({ task }) => task === record.task);
      const last = ended[index];
      if (last?.type === 'end' && last.result === 'SKIPPED') ended[index] = { ...last, type: 'begin' };
    }
    if (record.type !== 'begin' && record.type !== 'end') continue;
    const key = JSON.stringify([record.task, record.className, record.name]);
    if (record.type === 'begin') running.set(key, record);
    else {
      running.delete(key);
      ended.push(record);
    }
  }
  return [...ended, ...running.values()];
}

function outcomeOf(record: TestRecord): Pick<Finding, 'status' | 'failure'> {
  if (record.type === 'begin') return { status: 'failed', failure: unfinished(record.name) };
  if (record.result !== 'FAILURE') return { status: record.result === 'SUCCESS' ? 'passed' : 'skipped' };
  return { status: 'failed', failure: { message: record.message, isOwnMistake: false } };
}
