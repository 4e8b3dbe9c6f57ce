import { caseResultsIn } from '../core/case-results.js';
import type { Case } from '../core/cases.js';
import type { Patch } from '../core/patch.js';
import { count } from '../core/text.js';
import { runCases } from './run-cases.js';
import { hangLimitMs, type Suite } from './suite.js';
import type { Addition } from './verdicts.js';

/** A model reads a verdict's reasons, so they say how many of the hidden cases fail, and nothing about any of them. */
export async function runAuditCases(
  { bench, baseline }: Suite,
  patch: Patch,
  hidden: readonly Case[],
): Promise<Addition> {
  const { adapter, cases: known = [] } = bench.migration?.contract ?? {};
  if (!adapter)
    return { reasons: [{ code: 'audit_failed', message: 'The audit is a file of cases, and no adapter is named.' }] };
  const expectedMs = baseline.run.durationMs * Math.max(1, hidden.length / known.length);
  const timeoutMs = Math.min(hangLimitMs(expectedMs), bench.limits.commandTimeoutMs);
  const run = await bench.installation.lend(patch, (sandbox) => runCases(sandbox, adapter, hidden, timeoutMs));
  await bench.onCommand('audit', count(hidden.length, 'audit case'), { ...run, output: '' });

  const cases = caseResultsIn(run).map((result) => ({ ...result, kind: 'audit' as const }));
  const passed = cases.filter((result) => result.passed).length;
  const failed = cases.length - passed;
  const message = `${failed} of ${count(cases.length, 'audit case')} ${failed === 1 ? 'fails' : 'fail'}.`;
  return { cases, audit: { passed, of: cases.length }, reasons: failed > 0 ? [{ code: 'audit_failed', message }] : [] };
}
