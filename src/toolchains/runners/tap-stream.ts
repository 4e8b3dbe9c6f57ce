import { UNKNOWN_FILE } from '../../core/test-run.js';
import type { Finding } from './runner.js';

const PLAN = /^1\.\.(\d+)\s*(#.*)?$/;
const POINT = /^(not )?ok(?: +(\d+))?(?: +(?:- *)?(.*))?$/;
const DIRECTIVE = /(?:^|\s)#\s*(skip|todo|time=)/i;
const DURATION = /\s+(\(\d[\d.]* ?m?s\)|in \d+ms)$/;
const DIAGNOSTIC = /^(#|\s+\S)/;
/** What stands in for the middle of a command's long output. The lines on either side of it are halves. */
const GAP = /^.*\n\[\.\.\. .* \.\.\.\]\n.*/m;

/**
 * The results in one or more TAP streams that follow each other; `null` unless each has a plan, and every test of that
 * plan in order. Other lines may stand in between. A subtest counts through its parent.
 */
export function readTapStreams(text: string): Finding[] | null {
  const findings: Finding[] = [];
  let planned: number | null = null;
  let seen = 0;
  let explained: Finding['failure'];
  for (const line of text.replace(GAP, '').split(/\r?\n/)) {
    const [plan, point] = [PLAN.exec(line), POINT.exec(line)];
    if (line.startsWith('Bail out!') || (plan && planned !== null)) return null;
    if (plan) planned = Number(plan[1]);
    else if (point) {
      const [, not, number, description = ''] = point;
      seen += 1;
      if (number !== undefined && Number(number) !== seen) return null;
      const finding = toFinding(description, seen, not === undefined);
      findings.push(finding);
      explained = finding.failure;
    } else if (explained && DIAGNOSTIC.test(line)) explained.message += `\n${line}`;
    if (seen === planned) [planned, seen] = [null, 0];
  }
  return findings.length > 0 && planned === null && seen === 0 ? findings : null;
}

function toFinding(description: string, number: number, isOk: boolean): Finding {
  const directive = DIRECTIVE.exec(description);
  const name = description.slice(0, directive?.index).trim().replace(DURATION, '').replaceAll('\\#', '#');
  const place = { file: UNKNOWN_FILE, titles: [name || `test ${number}`] };
  const word = directive?.[1]?.toLowerCase();
  if (word === 'todo' || (word === 'skip' && isOk)) return { ...place, status: 'skipped' };
  if (isOk) return { ...place, status: 'passed' };
  return { ...place, status: 'failed', failure: { message: `not ok - ${name}`, isOwnMistake: false } };
}
