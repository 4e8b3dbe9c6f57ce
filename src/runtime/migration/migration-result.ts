import { casesOf } from '../../core/case-results.js';
import { provedCandidate } from '../../core/findings.js';
import { sourcesOf } from '../../core/research.js';
import type { RunState } from '../../core/run-state.js';

/** The field `migration` of `--json`; `null` in any other run. */
export function migrationResult(state: RunState) {
  const { subject, upgrade, research, started } = state;
  if (!subject) return null;
  const example = started.task.migration?.example?.name ?? null;
  return {
    vendor: subject.vendor,
    to: subject.version,
    example,
    bundled: example !== null,
    upgrade: upgrade && { from: upgrade.from, to: upgrade.to },
    research: research && { result: research.kind, queries: research.queries, passedOver: research.passedOver },
    sources: sourcesOf(research).map(({ text, ...source }) => source),
    citations: provedCandidate(state)?.citations ?? [],
    cases: casesOf(state),
  };
}
