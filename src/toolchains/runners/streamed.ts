import { z } from 'zod';
import { type Finding, failedFile, parseRecords, type Runner, type Switch, unfinished } from './runner.js';

const place = { file: z.string(), titles: z.array(z.string()) };
const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run') }),
  // With no titles, it is the file that is being loaded.
  z.object({ type: z.enum(['begin', 'loaded']), ...place }),
  z.object({
    type: z.literal('end'),
    ...place,
    status: z.enum(['passed', 'failed', 'skipped']),
    /** Where the test stands in its file, for runners that shuffle. */
    position: z.string().default(''),
    message: z.string().default(''),
    /** The file with the syntax error or the undefined variable, if the failure is one of those. */
    mistakeIn: z.string().nullish(),
  }),
]);
type StreamedRecord = z.infer<typeof recordSchema>;

const NATURAL_ORDER = new Intl.Collator('en', { numeric: true });

const RUBY = {
  probes: ['ruby/probe.rb'],
  programs: ['ruby', 'bundle', 'rake', 'rspec'],
  // RUBYOPT has no quoting, and a path cut at a space would stop every Ruby from starting.
  switchOn: (folder: string): Switch => ({
    variable: 'RUBYOPT',
    separator: ' ',
    value: /\s/.test(folder) ? '' : `-r${folder}/ruby/probe.rb`,
  }),
};

export const rspec: Runner = { name: 'rspec', ...RUBY, read };
export const minitest: Runner = { name: 'minitest', ...RUBY, read };
export const unittest: Runner = {
  name: 'unittest',
  probes: ['python/sitecustomize.py', 'python/patchpilot_unittest.py'],
  switchOn: (folder) => ({ variable: 'PYTHONPATH', separator: ':', value: `${folder}/python` }),
  programs: ['python', 'python3', 'coverage', 'django-admin'],
  read,
};

/** Reads probes that write a line as each test begins, and another as it ends. */
function read(reports: readonly string[]): Finding[] | null {
  const runs = reports.map((report) => parseRecords(report, recordSchema));
  return runs.flat().length > 0 ? runs.flatMap(readRun) : null;
}

function readRun(records: readonly StreamedRecord[]): Finding[] {
  const running = new Map<string, Finding>();
  for (const record of records.filter((some) => some.type !== 'run')) {
    const key = JSON.stringify([record.file, record.titles]);
    if (record.type === 'begin') running.set(key, failedFile(record.file, unfinished(record.titles.join(' > '))));
    else running.delete(key);
  }
  const findings = records
    .filter((record) => record.type === 'end')
    // Namesakes are numbered in order.
    .sort((a, b) => NATURAL_ORDER.compare(a.position, b.position))
    .map(({ file, titles, status, message, mistakeIn }): Finding => {
      if (status !== 'failed') return { file, titles, status };
      return { file, titles, status, failure: { message, isOwnMistake: mistakeIn === file } };
    });
  return [...findings, ...running.values()];
}
