import { join } from 'node:path';
import type { Entrant } from '../bench/entrant.js';
import { replaceFile } from '../bench/files.js';
import { fixLog } from '../bench/repair/fix-log.js';
import { describeModels, describeResult, markdownReport } from '../bench/repair/markdown.js';
import { measureSuite } from '../bench/repair/measure.js';
import { type RepairRun, type Report, reportOf } from '../bench/repair/results.js';
import { type RepairCase, readSuite, SEEDED_SUITE } from '../bench/repair/suite.js';
import { count } from '../core/text.js';
import { listFlag, openFixingBench, selectOnly } from './bench-fixing.js';
import { resolveFolder, usageError } from './input.js';
import type { SettingFlags } from './open-services.js';
import { indent, lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const MAX_REPEAT = 100;

interface RepairFlags extends SettingFlags {
  models?: string;
  repeat: string;
  only?: string;
  out?: string;
  json?: boolean;
}

export async function benchRepairCommand(
  given: string | undefined,
  flags: RepairFlags,
  terminal: Terminal,
): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  const repeat = /^\d+$/.test(flags.repeat) ? Number(flags.repeat) : 0;
  if (repeat < 1 || repeat > MAX_REPEAT)
    throw usageError(`--repeat is "${flags.repeat}".`, `Give a whole number from 1 to ${MAX_REPEAT}.`);
  const suite = given === undefined ? SEEDED_SUITE : resolveFolder(given, terminal, 'the suite');
  const cases = selectOnly(readSuite(suite), flags.only);
  const startedAt = new Date().toISOString();
  const folder = flags.out ?? join('patchpilot-bench', startedAt.replace(/[-:]|\..*/g, ''));
  const bench = await openFixingBench({ ...flags, out: folder }, listFlag('--models', flags.models), terminal);
  const { entrants, sandbox, out } = bench;

  const runs: RepairRun[] = [];
  const report = () => reportOf({ suite, sandbox, startedAt, cases: cases.length, repeat }, entrants, runs);
  const onTurn = (row: RepairCase, { name }: Entrant) =>
    stderr.write(lines(`[${cases.indexOf(row) + 1}/${cases.length}] ${row.id} with ${name}`));
  await writeReports(out, report());
  try {
    for await (const run of measureSuite(cases, { ...bench, repeat, onTurn })) {
      runs.push(run);
      await writeReports(out, report());
      stderr.write(describeRun(run));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    stderr.write(lines(`Interrupted after ${count(runs.length, 'run')}.`));
  }

  const result = report();
  (flags.json ? stderr : stdout).write(lines(describeModels(result), `\nReports and the fix log: ${out}`));
  if (flags.json) stdout.write(`${JSON.stringify({ ...result, out }, null, 2)}\n`);
  if (signal.aborted) return EXIT.interrupted;
  return result.isComplete ? EXIT.success : EXIT.failure;
}

function describeRun(run: RepairRun): string {
  const line = `=> ${describeResult(run)}, ${count(run.calls, 'model call')}, ${run.seconds} s`;
  return indent(lines(line, run.result === 'error' && run.reason));
}

async function writeReports(out: string, report: Report): Promise<void> {
  await replaceFile(join(out, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
  await replaceFile(join(out, 'report.md'), markdownReport(report));
  await replaceFile(join(out, 'fix-log.csv'), fixLog(report.runs));
}
