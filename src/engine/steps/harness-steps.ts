import { hasCode } from '../../core/errors.js';
import { provedCandidate } from '../../core/findings.js';
import { toPatch } from '../../core/patch.js';
import { proposalText } from '../../report/pull-request.js';
import { rateConfidence } from '../../verify/confidence.js';
import { splitSides } from '../../verify/sides.js';
import { certify, verdictOnBadDiff } from '../../verify/verdicts.js';
import { nextLead } from '../decide.js';
import type { Run } from '../run.js';

export async function prepare(run: Run): Promise<undefined> {
  await run.record({ type: 'prepared', ...(await run.lab.prepare()) });
}

/** Takes the cheapest candidate that is left: a lead, or else an attempt by the model. */
export async function plan({ state, record }: Run): Promise<undefined> {
  const lead = nextLead(state);
  if (!lead) {
    await record({ type: 'attempt_started', attempt: state.attempts + 1 });
    return;
  }
  const frozenTest = lead.brought === 'fix' ? (state.reproduction?.test ?? []) : [];
  const candidate = { ...lead, patch: toPatch([...frozenTest, ...lead.patch]) };
  await record({ type: 'candidate_proposed', number: state.candidates.length + 1, candidate });
}

export async function verify({ state, lab, record }: Run): Promise<undefined> {
  const candidate = state.candidates.at(-1);
  const baseline = state.prepared?.baseline;
  if (!candidate || !baseline) throw new Error('There is nothing to verify.');

  const { number, patch, source, quoted } = candidate;
  const refusal = state.understood?.leads.find((lead) => lead.source === source && lead.quoted === quoted)?.refusal;
  const verdict = refusal ?? (await (await lab.prover(baseline)).prove(patch).catch(rejectUnwritable));
  if (!state.reproduction && verdict.reproduces.length > 0) {
    const { test } = splitSides(patch);
    await record({ type: 'reproduced', test, failing: verdict.reproduces, output: verdict.outputBefore, draft: [] });
  }
  const confidence = verdict.verdict === 'verified' ? rateConfidence(patch, verdict) : null;
  await record({ type: 'candidate_judged', number, verdict, confidence });
}

/** Git takes names and links that no file system does. That is the candidate's fault, and must not end the run. */
function rejectUnwritable(error: unknown) {
  if (!hasCode(error, 'patch_invalid')) throw error;
  return verdictOnBadDiff(error);
}

export async function submit({ state, setup, record }: Run): Promise<undefined> {
  const proved = provedCandidate(state);
  if (!proved) throw new Error('There is nothing to submit.');
  const proposal = { patch: certify(proved.patch, proved.verdict), ...proposalText(state, proved) };
  await record({ type: 'published', publication: await setup.publisher(proposal, setup.signal) });
}
