import { dirname, resolve } from 'node:path';
import { parseRows } from '../bench/cases.js';
import {
  describeLocated,
  describeLocateScore,
  type Located,
  locate,
  locateCaseSchema,
  scoreLocated,
} from '../bench/locate.js';
import { decodeText } from '../core/text.js';
import { readInput, resolveFolder, usageError } from './input.js';
import { openMapCache } from './map.js';
import { lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const MAX_CASES_MB = 50;

interface LocateFlags {
  repos?: string;
  only?: string;
  history: boolean;
  json?: boolean;
}

export async function benchLocateCommand(file: string, flags: LocateFlags, terminal: Terminal): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  const all = parseRows(locateCaseSchema, decodeText(await readInput(file, MAX_CASES_MB, terminal)), file);
  const cases = all.filter(({ id }) => id.includes(flags.only ?? ''));
  if (cases.length === 0) throw usageError(`No case has "${flags.only}" in its id.`, 'Check --only.');
  const beside = resolve(dirname(resolve(terminal.cwd, file)), 'repositories');
  const repositories = resolveFolder(flags.repos ?? beside, terminal, '--repos');
  const bench = { repositories, usesHistory: flags.history, cache: await openMapCache(terminal), signal };

  const results: Located[] = [];
  for (const row of cases) {
    const result = await locate(row, bench);
    results.push(result);
    stderr.write(lines(`[${results.length}/${cases.length}] ${describeLocated(result)}`));
  }
  const score = scoreLocated(results);
  stdout.write(
    flags.json ? `${JSON.stringify({ ...score, cases: results }, null, 2)}\n` : lines(describeLocateScore(score)),
  );
  return score.errors === 0 ? EXIT.success : EXIT.failure;
}
