import type { Ending, Step } from '../core/events.js';
import { provedCandidate, suspicionsOf } from '../core/findings.js';
import type { RunState } from '../core/run-state.js';
import type { Lead } from '../core/task.js';
import { checkAlreadyPasses, judged, outOfAttempts, setupFailed, verified, withoutModel } from './endings.js';
import { audited, noModelToMigrate, nothingBreaks, withoutEvidence } from './migration-endings.js';
import { brokenCases } from './migration-terms.js';
import { NO_TEST_CAN_SHOW_IT, reproduced } from './reproduction-endings.js';
import { NO_MODEL_TO_REVISE, noRevisionHeld, REVISED_FIX_FELL, revised } from './revision-endings.js';
import { isSearchDue, nextFind } from './searching.js';

/** The state machine: given all that has happened, the next step or the end. */
export function decide(state: RunState): Step | Ending {
  const { started, understood, reproduction } = state;
  if (!understood) return 'understand';
  switch (started.task.goal) {
    case 'fix':
      return decideFix(state);
    case 'migrate':
      return decideMigration(state);
    case 'reproduce':
      if (understood.kind === 'untestable') return NO_TEST_CAN_SHOW_IT;
      return reproduction ? reproduced(reproduction) : decideFix(state);
    case 'verify':
      return decideVerification(state);
    case 'revise':
      return decideRevision(state);
  }
}

function decideFix(state: RunState): Step | Ending {
  const { started, understood, prepared, reproduction, candidates } = state;
  if (!prepared) return 'prepare';
  // A run that fell back on an earlier fix may leave its last candidate unjudged.
  if (state.publication) return verified(state);
  if (state.chosen !== null || isReadyToSubmit(state)) return 'submit';
  if (candidates.some(({ verdict }) => !verdict)) return 'verify';

  // A change that no test can show needs no working tests. An uncertain problem may be the very bug that a lead mends.
  const problem = understood?.kind === 'testable' ? prepared.problem : null;
  if (problem?.isCertain) return setupFailed(problem, prepared.baseline);
  const checkStatus =
    started.task.givenCheck === null ? null : prepared.baseline?.run.exitCode === 0 ? 'passes' : 'fails';
  if (checkStatus === 'fails' && !reproduction) return 'reproduce';
  const research = decideResearch(state);
  if (research) return research;
  if (state.isAttempting) return 'execute';
  if (nextLead(state)) return 'plan';
  if (started.task.keepsEarlierFix) return REVISED_FIX_FELL;
  if (problem) return setupFailed(problem, prepared.baseline);
  if (checkStatus === 'passes' && !reproduction) return checkAlreadyPasses(state);

  if (isSearchDue(state)) return 'search';
  if (nextFind(state)) return 'plan';
  if (started.model === null) return mayFindFreeTest(state) ? 'reproduce' : withoutModel(state);
  if (state.attempts >= started.limits.attempts) return outOfAttempts(state);
  if (state.overview === null) return 'explore';
  return reproduction ? 'plan' : 'reproduce';
}

function decideMigration(state: RunState): Step | Ending {
  const { started, prepared, candidates } = state;
  const { isAuditOnly, example } = started.task.migration ?? {};
  if (!prepared) return 'prepare';
  if (prepared.problem) return setupFailed(prepared.problem, prepared.baseline);
  if (isAuditOnly) return state.audited ? audited(state, state.audited) : 'verify';
  if (state.publication) return verified(state);
  if (state.chosen !== null || isReadyToSubmit(state)) return 'submit';
  if (candidates.some(({ verdict }) => !verdict)) return 'verify';
  if (!state.reproduction) return brokenCases(state) ? 'reproduce' : nothingBreaks(state);

  const research = decideResearch(state);
  if (research) return research;
  if (state.isAttempting) return 'execute';
  if (!example && started.model === null) return noModelToMigrate(state);
  const attempts = Math.min(started.limits.attempts, example?.proposals.length ?? started.limits.attempts);
  if (state.attempts >= attempts) return outOfAttempts(state);
  return example || state.overview !== null ? 'plan' : 'explore';
}

/** Nothing is proposed for a vendor's change until the vendor's own word on it is at hand. */
function decideResearch({ subject, research }: RunState): 'research' | Ending | undefined {
  if (!subject) return undefined;
  if (!research) return 'research';
  return research.kind === 'evidence' ? undefined : withoutEvidence(research);
}

function decideRevision(state: RunState): Step | Ending {
  const { started, prepared, candidates } = state;
  if (started.model === null) return NO_MODEL_TO_REVISE;
  if (!prepared) return 'prepare';
  if (state.publication) return revised(state);
  if (state.chosen !== null || isReadyToSubmit(state)) return 'submit';
  if (candidates.some(({ verdict }) => !verdict)) return 'verify';
  if (prepared.problem?.isCertain) return setupFailed(prepared.problem, prepared.baseline);
  if (state.isAttempting) return 'execute';
  if (state.attempts >= started.limits.attempts) return noRevisionHeld(state);
  return state.overview === null ? 'explore' : 'plan';
}

function decideVerification({ understood, prepared, candidates: [candidate] }: RunState): Step | Ending {
  if (candidate?.verdict) return judged(candidate.verdict);
  if (!prepared && !understood?.leads[0]?.refusal) return 'prepare';
  return candidate ? 'verify' : 'plan';
}

/** A suspicion sends a verified fix back, but each kind only once. A fix from an earlier run has had its turn. */
function isReadyToSubmit({ candidates }: RunState): boolean {
  const last = candidates.at(-1);
  if (last?.verdict?.verdict !== 'verified') return false;
  const sentBack = candidates.filter(
    (earlier) => earlier !== last && earlier.source === 'model' && earlier.verdict?.verdict === 'verified',
  );
  const raised = sentBack.flatMap(suspicionsOf).map(({ code }) => code);
  return last.source === 'earlier_run' || suspicionsOf(last).every(({ code }) => raised.includes(code));
}

/** However the search for something better has ended, a verified fix under suspicion is still handed over. */
export function fallsBackOnSuspect(state: RunState, { outcome, response }: Ending): boolean {
  return (
    ['fix', 'revise', 'migrate'].includes(state.started.task.goal) &&
    outcome !== 'cancelled' &&
    // The model has thought better of its revision, and answered instead.
    !response &&
    state.chosen === null &&
    provedCandidate(state) !== undefined
  );
}

export function mayFindFreeTest({ understood, reproduction, areFreeTestsSought }: RunState): boolean {
  return understood?.kind === 'testable' && !reproduction && !areFreeTestsSought;
}

/** A fix that brings no test waits for one: from another lead, the words, or the model. */
export function nextLead(state: RunState): Lead | undefined {
  const { started, understood, prepared, candidates, reproduction } = state;
  if (started.task.goal === 'verify') return understood?.leads[0];
  if (!prepared?.baseline || prepared.problem?.isCertain) return undefined;
  const isTried = (lead: Lead) =>
    candidates.some(({ source, quoted }) => source === lead.source && quoted === lead.quoted);
  const untried = understood?.leads.filter((lead) => !isTried(lead)) ?? [];
  if (reproduction) return untried[0];
  const selfContained = untried.find(({ brought }) => brought !== 'fix');
  // Where tests fail already, the fix may be for those, and a misread example must not sink it.
  const awaitsFreeTest = mayFindFreeTest(state) && prepared.baseline.run.exitCode === 0;
  const isTestComing =
    !prepared.problem && (started.model !== null || started.task.givenCheck !== null || awaitsFreeTest);
  return selfContained ?? (isTestComing ? undefined : untried[0]);
}
