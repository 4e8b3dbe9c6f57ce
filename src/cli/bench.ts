import { dirname, resolve } from 'node:path';
import { parseCases } from '../bench/cases.js';
import { type Bench, type CaseResult, measureCase } from '../bench/verify/measure.js';
import { describeCase, describeScore, isFlawless, scoreOf } from '../bench/verify/score.js';
import { decodeText } from '../core/text.js';
import { readInput, resolveFolder, usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags } from './open-services.js';
import { lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const MAX_CASES_MB = 50;

interface BenchFlags extends SettingFlags {
  repos?: string;
  only?: string;
  withoutSource?: boolean;
  jobs: string;
  json?: boolean;
}

export async function benchVerifyCommand(file: string, flags: BenchFlags, terminal: Terminal): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  const jobs = Number(flags.jobs);
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > 64)
    throw usageError(`--jobs is "${flags.jobs}".`, 'Give a whole number from 1 to 64.');
  const cases = parseCases(decodeText(await readInput(file, MAX_CASES_MB, terminal)), file).filter(({ id }) =>
    id.includes(flags.only ?? ''),
  );
  if (cases.length === 0) throw usageError(`No case has "${flags.only}" in its id.`, 'Check --only.');

  const root = dirname(resolve(terminal.cwd, file));
  const repositories = resolveFolder(flags.repos ?? resolve(root, 'repositories'), terminal, '--repos');
  const settings = await loadSettings(flags, terminal);
  // Once aloud, for its warnings and to fail early.
  await openServices(settings, repositories, terminal);
  const servicesFor = (folder: string) => openServices(settings, folder, { ...terminal, stderr: { write() {} } });
  const bench: Bench = { root, repositories, withoutSource: flags.withoutSource === true, servicesFor, signal };

  const results: CaseResult[] = [];
  const waiting = cases.entries();
  async function work(): Promise<void> {
    for (const [index, row] of waiting) {
      const result = await measureCase(row, bench);
      results[index] = result;
      stderr.write(lines(describeCase(result)));
    }
  }
  // All must have cleaned up before an interruption is passed on.
  await Promise.allSettled(Array.from({ length: jobs }, work));
  signal.throwIfAborted();

  const score = scoreOf(results);
  stdout.write(flags.json ? `${JSON.stringify({ ...score, cases: results }, null, 2)}\n` : lines(describeScore(score)));
  return results.every(isFlawless) ? EXIT.success : EXIT.failure;
}
