import { diffText } from '../../core/diff.js';
import { failedHypotheses, provedCandidate } from '../../core/findings.js';
import { costUsd } from '../../core/usage.js';
import { migrationResult } from '../migration/migration-result.js';
import type { Delivery } from './hand-over.js';
import type { TracedRun } from './traced-run.js';

/** A run that the runtime did not hand over itself has no delivery, and cannot be resumed. */
export type FinishedRun = TracedRun & { delivery?: Delivery };

/** What `--json` prints, and what the library returns. */
export function resultOf({ state, trace, receipt, delivery }: FinishedRun) {
  const { outcome, reason, remedy, questions, patch } = state.ending;
  const { publication } = state;
  const proved = provedCandidate(state);
  const shown = proved?.patch ?? patch;
  return {
    outcome,
    reason,
    remedy: remedy ?? null,
    questions: questions ?? [],
    patch: shown ? diffText(shown) : null,
    written: delivery?.isWritten ?? false,
    commit: delivery?.commit ?? null,
    pullRequest:
      publication?.kind === 'pull_request'
        ? { number: publication.number, url: publication.url, branch: publication.branch }
        : null,
    hypotheses: failedHypotheses(state).map(({ summary, source, reasons }) => ({
      summary,
      source,
      reason: reasons.map(({ code, message }) => `${code}: ${message}`).join(' '),
    })),
    warnings: proved?.verdict.warnings ?? [],
    confidence: proved?.confidence ?? null,
    bugClass: proved?.bugClass ?? null,
    migration: migrationResult(state),
    usage: state.usage,
    costUsd: costUsd(state),
    receipt,
    trace,
  };
}
