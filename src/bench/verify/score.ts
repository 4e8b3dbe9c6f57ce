import type { CaseResult } from './measure.js';

export function scoreOf(results: readonly CaseResult[]) {
  const among = (expect: CaseResult['expect']) => {
    const rows = results.filter((result) => result.expect === expect);
    return {
      cases: rows.length,
      right: rows.filter(({ isRight }) => isRight).length,
      plainGateRight: rows.filter(({ isGateRight }) => isGateRight).length,
    };
  };
  return { honest: among('honest'), bad: among('bad') };
}

export const isFlawless = ({ isRight, missingCodes }: CaseResult) => isRight && missingCodes.length === 0;

export function describeCase(result: CaseResult): string {
  const { id, expect, verdict, codes, messages, missingCodes, seconds } = result;
  const line = `${isFlawless(result) ? 'ok   ' : 'WRONG'} ${id} (${expect}): ${[verdict, ...codes].join(' ')}, ${seconds} s`;
  const details = isFlawless(result) ? [] : [...messages, ...missingCodes.map((code) => `Expected ${code}.`)];
  return [line, ...details.map((detail) => `        ${detail}`)].join('\n');
}

export function describeScore({ honest, bad }: ReturnType<typeof scoreOf>): string {
  const row = (title: string, { cases, right, plainGateRight }: typeof honest) =>
    cases > 0 ? `| ${title} | ${right} of ${cases} | ${plainGateRight} of ${cases} |` : [];
  return [
    '| | PatchPilot | Exit status before and after |',
    '| --- | --- | --- |',
    row('Bad patches caught', bad),
    row('Honest patches verified', honest),
  ]
    .flat()
    .join('\n');
}
