import type { Ending } from '../../core/events.js';
import { runAudit } from '../../verify/audit.js';
import type { Prover } from '../../verify/prover.js';
import { brokenCases } from '../migration-terms.js';
import type { Run } from '../run.js';

function proverOf({ state, lab }: Run): Promise<Prover> {
  if (!state.prepared?.baseline) throw new Error('A migration needs a baseline.');
  return lab.prover(state.prepared.baseline);
}

/** The protected cases that fail are a migration's frozen test. */
export async function reproduceBreakage(run: Run): Promise<Ending | undefined> {
  const broken = brokenCases(run.state);
  const result = await (await proverOf(run)).reproduce([], broken?.length ? broken : undefined);
  if (result.kind === 'refused') {
    const reason = 'The protected cases do not fail three times running, so passing them would prove nothing.';
    return {
      outcome: 'not_reproduced',
      reason,
      remedy: 'Make them give the same result every time.',
      output: result.output,
    };
  }
  await run.record({ type: 'reproduced', test: [], draft: [], failing: result.failing, output: result.output });
  return undefined;
}

/** Challenges the code as it stands. */
export async function auditBase(run: Run): Promise<undefined> {
  const { audit: hidden } = run.setup;
  if (!hidden) throw new Error('There is no audit to run.');
  const untouched = { patch: [], sides: { test: [], source: [] }, only: undefined };
  const {
    reasons = [],
    audit = null,
    cases,
    outputAfter = '',
  } = await runAudit((await proverOf(run)).suite, untouched, hidden);
  await run.record({ type: 'audited', reasons, audit, cases, outputAfter });
}
