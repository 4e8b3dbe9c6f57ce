import { BUG_CLASS_NAMES } from '../../core/bug-class.js';
import { count } from '../../core/text.js';
import { dollars } from '../../core/usage.js';
import { blocks, bullets, code, fence, prose } from '../../report/markdown.js';
import type { RepairRun, Report } from './results.js';

const MAX_CODE_LENGTH = 4000;
const MAX_CHANGES_SHOWN = 10;

type Cell = string | number;

export const describeResult = ({ result }: RepairRun) => result.replaceAll('_', ' ');
const describeClass = ({ bugClass }: RepairRun) => (bugClass ? BUG_CLASS_NAMES[bugClass] : '');

/** A bar ends a cell even inside code. */
function table(titles: readonly string[], rows: readonly Cell[][]): string {
  const text = (cell: Cell) => (typeof cell === 'number' ? cell.toLocaleString('en-US') : cell.replaceAll('|', '\\|'));
  return [titles, titles.map(() => '---'), ...rows].map((row) => `| ${row.map(text).join(' | ')} |`).join('\n');
}

const SPENDING = ['Attempts', 'Calls', 'Tokens', 'Cost', 'Seconds'];
function spendingOf(row: RepairRun | Report['models'][number]): Cell[] {
  const cost = row.costUsd === null ? 'unknown' : dollars(row.costUsd);
  return [row.attempts, row.calls, row.inputTokens + row.outputTokens, cost, row.seconds];
}

/** A row for each model, and what is missing from it. */
export function describeModels({ models }: Report): string {
  const rows = models.map((row) => [
    code(row.model),
    row.measured > 0 ? `${row.fixed} of ${row.measured}` : 'not measured',
    row.fixedWithNoCall,
    row.verifiedButWrong,
    ...spendingOf(row),
  ]);
  const gaps = models.map(({ model, errors, notRun, stopped }) => {
    const left = `${code(model)}: not counted are ${count(errors, 'error')} and ${count(notRun, 'run')} not made.`;
    return errors + notRun > 0 && (stopped ? `${left} It was stopped. ${prose(stopped)}` : left);
  });
  return blocks(table(['Model', 'Fixed', 'With no call', 'Verified but wrong', ...SPENDING], rows), bullets(...gaps));
}

export function markdownReport(report: Report): string {
  const { suite, sandbox, startedAt, cases, repeat, runs } = report;
  const rows = runs.map((run) => [
    code(run.case),
    code(run.model),
    describeResult(run),
    describeClass(run),
    ...spendingOf(run),
  ]);
  const text = blocks(
    '# Repair benchmark',
    `${count(cases, 'case')} from ${code(suite)}, ${count(repeat, 'run')} of each, in the ${sandbox} sandbox, started at ${startedAt}.`,
    'A case is fixed if PatchPilot verified a fix, and the fix then passed a hidden test.',
    describeModels(report),
    describeClasses(report),
    '## Runs',
    table(['Case', 'Model', 'Result', 'Bug class', ...SPENDING], rows),
    ...runs.map((run) => describeRun(run, repeat > 1)),
  );
  return `${text}\n`;
}

function describeClasses({ models, runs }: Report): string | false {
  const fixes = runs.filter(({ result }) => result === 'fixed');
  const rows = Object.entries(BUG_CLASS_NAMES).flatMap(([bugClass, name]) => {
    const ofClass = fixes.filter((run) => run.bugClass === bugClass);
    const counts = models.map(({ model }) => ofClass.filter((run) => run.model === model).length);
    return ofClass.length > 0 ? [[name, ...counts]] : [];
  });
  return (
    rows.length > 0 &&
    blocks('## Right fixes by bug class', table(['Bug class', ...models.map(({ model }) => code(model))], rows))
  );
}

function describeRun(run: RepairRun, isRepeated: boolean): string {
  const changes = run.changes
    .slice(0, MAX_CHANGES_SHOWN)
    .map(({ path, before, after }) =>
      blocks(`${code(path)}, before:`, fence(before, '', MAX_CODE_LENGTH), 'After:', fence(after, '', MAX_CODE_LENGTH)),
    );
  return blocks(
    `### ${code(run.case)} with ${code(run.model)}${isRepeated ? `, run ${run.repeat}` : ''}: ${describeResult(run)}`,
    ...changes,
    run.changes.length > changes.length && 'The other changes are in the JSON report.',
    run.result === 'verified_but_wrong' && 'The hidden test said:',
    run.reason && (run.result === 'not_fixed' ? prose(run.reason) : fence(run.reason, 'text', MAX_CODE_LENGTH)),
  );
}
