import type { Ending, EventOf } from '../core/events.js';
import { describeSubject } from '../core/migration.js';
import { type Research, sourcesOf } from '../core/research.js';
import type { RunState } from '../core/run-state.js';
import { count, listSome } from '../core/text.js';
import { brokenCases } from './migration-terms.js';

export function nothingBreaks({ subject, upgrade }: RunState): Ending {
  const reason = 'The protected cases already pass';
  if (!upgrade || !subject) {
    const remedy =
      'Nothing was upgraded for them. If they ran with the old version, install the new one or add a case that shows it.';
    return { outcome: 'no_change', reason: `${reason}, so there is nothing to migrate.`, remedy };
  }
  return {
    outcome: 'no_change',
    reason: `${reason} with ${subject.vendor} ${upgrade.to} installed, so the code needs no change.`,
    remedy: `The repository still has ${upgrade.from}: upgrade it as you would any dependency.`,
  };
}

export function audited(state: RunState, { reasons, audit, cases = [], outputAfter }: EventOf<'audited'>): Ending {
  const broken = brokenCases(state);
  const known = broken
    ? `${broken.length > 0 ? count(broken.length, 'protected case fails', 'protected cases fail') : 'The protected cases fail'}.`
    : 'The protected cases pass.';
  const failures = cases.flatMap(({ name, failure }) => (failure === undefined ? [] : `${name}\n${failure}`));
  const hidden = reasons.map(({ code, message }) => `${message.replace(/\.$/, '')} (${code}).`).join(' ');
  const reason = `The code was only checked, as it is. ${known} ${hidden || `The audit passes, all ${audit?.of ?? 0} of it.`}`;
  if (!broken && reasons.length === 0) return { outcome: 'no_change', reason };
  return {
    outcome: 'unresolved',
    reason,
    output: failures.slice(0, 5).join('\n\n') || outputAfter,
    remedy: broken ? 'Run again without --audit-only.' : 'To have it mended, make a failing one a protected case.',
  };
}

/** A search that failed is somebody's outage; one that found nothing is an answer. */
export function withoutEvidence({
  kind,
  message,
  remedy,
  passedOver,
}: Exclude<Research, { kind: 'evidence' }>): Ending {
  return {
    outcome: kind === 'no_evidence' ? 'unresolved' : 'error',
    reason: `${message} Without evidence, no change is proposed.`,
    remedy,
    output: passedOver.map(({ address, reason }) => `Passed over ${address}: ${reason}`).join('\n') || undefined,
  };
}

export function noModelToMigrate({ subject, research }: RunState): Ending {
  const sources = sourcesOf(research).map(({ address }) => address);
  const about = subject ? ` on ${describeSubject(subject)}` : '';
  return {
    outcome: 'unresolved',
    reason: `Found ${count(sources.length, 'source')}${about} (${listSome(sources)}), but this run has no model to propose a change.`,
    remedy: "Set a model's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY, where PatchPilot runs.",
  };
}
