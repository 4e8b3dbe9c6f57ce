import { listSome, printable } from '../core/text.js';
import type { Confidence, Verdict } from '../core/verdict.js';

/** Lines for a terminal. They hold text from repositories and models, so nothing in them may steer it. */
export function lines(...parts: (string | false | null | undefined)[]): string {
  return printable(parts.flatMap((part) => (part ? `${part.replace(/\n$/, '')}\n` : [])).join(''));
}

export const indent = (text: string) => text.replace(/^(?=.)/gm, '  ');

export function describeVerdict(verdict: Verdict, confidence: Confidence | null): string {
  const isVerified = verdict.verdict === 'verified';
  const proved = isVerified ? verdict.failToPass : [];
  return lines(
    ...verdict.reasons.map(({ code, message }) => `${code}: ${message}`),
    verdict.outputAfter && indent(verdict.outputAfter),
    ...proved.slice(0, 10).map((test) => `fails before, passes after: ${test}`),
    proved.length > 10 && `and ${proved.length - 10} more`,
    verdict.packages && `tested only these packages: ${listSome(verdict.packages, 10)}`,
    ...verdict.warnings.map(({ code, message }) => `warning, ${code}: ${message}`),
    confidence && `confidence ${confidence.score.toFixed(2)}: ${confidence.reasons.join('; ')}`,
  );
}
