import { z } from 'zod';
import {
  type Failure,
  type Finding,
  failedFile,
  parseRecords,
  type ReadingContext,
  type Runner,
  unfinished,
} from './runner.js';

const place = { file: z.string(), id: z.string() };
const errorSchema = z.object({ text: z.string(), summary: z.string(), raisedIn: z.string() });
const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run') }),
  z.object({ type: z.enum(['begin', 'collected']), ...place }),
  z.object({
    type: z.literal('end'),
    ...place,
    status: z.enum(['passed', 'failed', 'skipped']),
    errors: z.array(errorSchema),
  }),
]);
type PytestRecord = z.infer<typeof recordSchema>;
type PytestError = z.infer<typeof errorSchema>;

/** A frame of the short traceback style, with its lines of code, that is not the repository's. */
const FOREIGN_FRAME = /^(?:<frozen |.*(?:lib\/python\d|-packages\/)).*:\d+: in .*\n(?: {4}.*\n)*/gm;
const ADVICE =
  /^(?:\[gw\d+\] |Hint: make sure your test|Traceback:$|>\s+(?:available fixtures|use 'pytest --fixtures)).*\n?/gm;

export const pytest: Runner = {
  name: 'pytest',
  // pytest finds the plugin as it finds an installed one. Named with `-p`, it would stop any pytest that cannot
  // import it, such as one that tox starts.
  probes: [
    'python/patchpilot_probe.py',
    'python/patchpilot_probe-1.dist-info/METADATA',
    'python/patchpilot_probe-1.dist-info/entry_points.txt',
  ],
  switchOn: (folder) => ({ variable: 'PYTHONPATH', separator: ':', value: `${folder}/python` }),
  programs: ['python', 'python3', 'pytest', 'py.test', 'coverage'],
  read(reports, context) {
    const runs = reports.map((report) => parseRecords(report, recordSchema));
    return runs.flat().length > 0 ? runs.flatMap((records) => readRun(records, context)) : null;
  },
};

function readRun(records: readonly PytestRecord[], context: ReadingContext): Finding[] {
  const findings: Finding[] = [];
  const running = new Map<string, string>();
  for (const record of records) {
    if (record.type === 'run') continue;
    const { file, id } = record;
    if (record.type === 'begin') running.set(id, file);
    else running.delete(id);
    if (record.type !== 'end') continue;
    const finding = { file, titles: titlesOf(id), status: record.status };
    findings.push(
      record.status === 'failed' ? { ...finding, failure: describe(record.errors, file, context) } : finding,
    );
  }
  return [...findings, ...[...running].map(([id, file]) => failedFile(file, unfinished(titlesOf(id).join(' > '))))];
}

/** `a.py::TestSum::test_it[x::y]` gives `TestSum` and `test_it[x::y]`. */
function titlesOf(id: string): string[] {
  const [, names, parameters = ''] = /::([^[]*)(.*)/s.exec(id) ?? [];
  // Before version 4, pytest put `()` between a class and its methods.
  const titles = names?.split('::').filter((title) => title !== '()') ?? [];
  return titles.map((title, index) => (index === titles.length - 1 ? title + parameters : title));
}

function describe(errors: readonly PytestError[], file: string, { clean }: ReadingContext): Failure {
  const text = clean(errors.map((error) => error.text).join('\n\n'));
  return {
    message: text.replace(FOREIGN_FRAME, '').replace(ADVICE, ''),
    isOwnMistake: errors.length > 0 && errors.every((error) => placeOfMistake(error) === file),
  };
}

/** The file with the undefined name, the syntax error or the request for an unknown fixture, if it is one of those. */
function placeOfMistake({ text, summary, raisedIn }: PytestError): string | undefined {
  const lastMatch = (pattern: RegExp) => [...text.matchAll(pattern)].at(-1)?.[1];
  if (/^(NameError|UnboundLocalError)\b/.test(summary)) return raisedIn;
  if (/^E\s+fixture '.*' not found$/m.test(text)) return lastMatch(/^file (.+), line \d+/gm);
  if (/^E\s+(SyntaxError|IndentationError|TabError)\b/m.test(text)) return lastMatch(/^E\s+File "(.+)", line \d+/gm);
  return undefined;
}
