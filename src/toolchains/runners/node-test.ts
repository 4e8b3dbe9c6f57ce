import { z } from 'zod';
import { describeError, preload } from './javascript.js';
import {
  type Failure,
  type Finding,
  failedFile,
  parseRecords,
  type ReadingContext,
  type Runner,
  unfinished,
} from './runner.js';

const resultSchema = z.object({
  type: z.literal('result'),
  titles: z.array(z.string()).min(1),
  isSuite: z.boolean(),
  status: z.enum(['passed', 'failed', 'skipped']),
  failureType: z.string().optional(),
  error: z.string().optional(),
});
const recordSchema = z.discriminatedUnion('type', [
  // From the process that starts the files.
  z.object({ type: z.literal('run') }),
  z.object({ type: z.literal('failed-file'), file: z.string(), reason: z.string(), output: z.string() }),
  // From the process of one file.
  z.object({ type: z.literal('file'), file: z.string() }),
  z.object({ type: z.literal('running'), name: z.string() }),
  resultSchema,
  z.object({ type: z.literal('error'), error: z.string() }),
  z.object({ type: z.literal('finished') }),
  z.object({ type: z.literal('exit'), code: z.number(), isEarly: z.boolean() }),
]);
type NodeRecord = z.infer<typeof recordSchema>;
type RecordOf<Type> = Extract<NodeRecord, { type: Type }>;
type Describe = (error: string) => Failure;

export const nodeTest: Runner = {
  name: 'node-test',
  probes: ['report.cjs', 'node-test.cjs'],
  switchOn: (folder) => preload(`${folder}/node-test.cjs`),
  programs: ['node'],
  read(reports, context) {
    const processes = reports.map((report) => parseRecords(report, recordSchema));
    const records = processes.flat();
    if (!records.some(({ type }) => type === 'run' || type === 'file')) return null;
    const failedFiles = new Map(ofType(records, 'failed-file').map((record) => [record.file, record]));
    return processes.flatMap((own) => {
      const file = ofType(own, 'file')[0]?.file;
      return file === undefined ? [] : readFile(file, own, failedFiles.get(file), context);
    });
  },
};

function readFile(
  file: string,
  records: readonly NodeRecord[],
  seenFromOutside: RecordOf<'failed-file'> | undefined,
  context: ReadingContext,
): Finding[] {
  const describe: Describe = (error) => describeError(error, file, context);
  const findings = readResults(file, ofType(records, 'result'), describe);
  const [exit] = ofType(records, 'exit');
  const isFinished = ofType(records, 'finished').length > 0;
  const hasFailedTests = findings.some(({ status }) => status === 'failed');
  const stopped = unfinished(ofType(records, 'running').at(-1)?.name);
  const crash = () => failedFile(file, explainCrash(records, seenFromOutside, describe));

  if (!exit && !seenFromOutside && !isFinished) {
    // An error that the runner rethrows leaves no exit. Otherwise time ran out, and what had finished still stands.
    return records.at(-1)?.type === 'error' ? [crash()] : [...findings, failedFile(file, stopped)];
  }
  // Node calls this file a pass, whatever became of its tests.
  if (exit?.code === 0 && exit.isEarly && !isFinished) return [failedFile(file, stopped)];
  if (seenFromOutside || (exit?.code && !(isFinished && hasFailedTests))) {
    return isFinished ? [...findings, crash()] : [crash()];
  }
  return findings.length > 0 ? findings : [{ file, titles: [], status: 'passed' }];
}

/** Results come innermost first, so a parent finds its children at the end of the list. */
function readResults(file: string, results: readonly RecordOf<'result'>[], describe: Describe): Finding[] {
  const findings: Finding[] = [];
  let cancelled: Finding[] = [];
  for (const { titles, isSuite, status, failureType, error = '' } of results) {
    // A parent answers only for its own code and hooks; its subtests have results of their own.
    if (status !== 'failed' || failureType === 'subtestsFailed') {
      if (!isSuite) findings.push({ file, titles, status: status === 'skipped' ? 'skipped' : 'passed' });
      continue;
    }
    const failure = describe(error);
    const isChild = (other: Finding) => other.titles.length > titles.length && startsWith(other.titles, titles);
    const children = cancelled.filter(isChild);
    if (failureType !== 'cancelledByParent') {
      for (const child of children) child.failure = failure;
      cancelled = cancelled.filter((other) => !isChild(other));
    }
    if (!isSuite) {
      const finding: Finding = { file, titles, status, failure };
      findings.push(finding);
      if (failureType === 'cancelledByParent') cancelled.push(finding);
    } else if (children.length === 0) {
      // A suite has no result when it passes, so one under its name could never be seen to recover.
      findings.push(failedFile(file, { ...failure, message: `In "${titles.join(' > ')}":\n${failure.message}` }));
    }
  }
  return findings;
}

function explainCrash(
  records: readonly NodeRecord[],
  seenFromOutside: RecordOf<'failed-file'> | undefined,
  describe: Describe,
): Failure {
  const error = ofType(records, 'error')[0]?.error;
  // Where an ES module's syntax error is, Node only prints; the error itself does not say.
  if (error) return describe((error.startsWith('SyntaxError') && seenFromOutside?.output) || error);
  const reason = seenFromOutside?.reason ?? `The process exited with status ${ofType(records, 'exit')[0]?.code}.`;
  return describe(`${reason}\n${seenFromOutside?.output ?? ''}`);
}

function startsWith(titles: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((title, index) => titles[index] === title);
}

function ofType<Type extends NodeRecord['type']>(records: readonly NodeRecord[], type: Type): RecordOf<Type>[] {
  return records.filter((record): record is RecordOf<Type> => record.type === type);
}
