import type { Claim, Outcome } from '../example.js';
import { atomsOf, straighten } from './atoms.js';

const EXPECTED = /expect|should|want|desired|correct (value|result|output|answer)/i;
const ACTUAL = /actual|got|current|observed|return|result|output|gives/i;
const REMARK = /^\W*(notes?|comments?|remarks?|status|ok|correct|pass(es)?|case|description|why|no)?\W*$/i;

/** @param usualCallee the function that bare inputs are for, unless a column is named after one */
export function claimsInTable([header = [], ...rows]: string[][], usualCallee: string | undefined): Claim[] {
  const expected = header.findIndex((name) => EXPECTED.test(name));
  const isResult = (name: string) => ACTUAL.test(name) || /\w\(/.test(name);
  const actual = header.findLastIndex((name, index) => index > 0 && index !== expected && isResult(name));
  const inputs = [...header.keys()].filter((at) => at !== expected && at !== actual && !REMARK.test(header[at] ?? ''));
  const callee = /([\w$.]+)\(/.exec(header.join(' '))?.[1] ?? usualCallee;
  if (expected < 0 || inputs.length === 0) return [];
  return rows.flatMap((row) => {
    const cells = inputs.map((index) => unwrap(row[index] ?? ''));
    const call = cells.find((cell) => /^(new |await )?[\w$.]+\(.*\)/.test(cell));
    const subject = call ?? (callee && `${callee}(${cells.join(', ')})`);
    return subject ? { subject, expected: outcomeIn(row[expected]), actual: outcomeIn(row[actual]) } : [];
  });
}

const unwrap = (cell: string) => straighten(cell.replace(/^\*\*(.*)\*\*$/, '$1').replace(/^`(.*)`$/, '$1'));

function outcomeIn(cell = ''): Outcome | undefined {
  const [atom, ...others] = atomsOf(cell);
  const isAlone = atom && others.length === 0 && !/\w/.test(atom.lead + atom.rest);
  return isAlone ? atom.outcome : undefined;
}
