import { hasCode } from '../../core/errors.js';
import { provedCandidate, secondOpinionOn, withoutUpgrade } from '../../core/findings.js';
import { sourcesOf } from '../../core/research.js';
import type { RunState, TriedCandidate } from '../../core/run-state.js';
import type { Candidate } from '../../core/task.js';
import { listSome } from '../../core/text.js';
import type { Reason, Verdict } from '../../core/verdict.js';
import { classifyFix } from '../../repair/bug-class/index.js';
import { proposalText } from '../../report/pull-request.js';
import { revisionText } from '../../report/revision.js';
import { checkCitations } from '../../research/citations.js';
import { InstallFailure } from '../../setup/install.js';
import { rateConfidence } from '../../verify/confidence.js';
import { proveMigration } from '../../verify/migration.js';
import type { Proof, ProofOptions } from '../../verify/prover.js';
import { joinSides, splitSides } from '../../verify/sides.js';
import { amend, certify, inconclusive, verdictOnBadDiff, verdictWithoutRuns } from '../../verify/verdicts.js';
import { nextLead } from '../decide.js';
import type { Run } from '../run.js';
import { nextFind } from '../searching.js';
import { unlessBroken } from '../unless-broken.js';
import { askSecondOpinion } from './agent-steps.js';
import { recordSurroundings } from './mapping.js';

/** Takes the cheapest candidate that is left: a lead, a find of the search, or else an attempt by the model. */
export async function plan({ state, record }: Run): Promise<undefined> {
  const lead = nextLead(state);
  const frozenTest = lead?.brought === 'fix' ? (state.reproduction?.test ?? []) : [];
  const candidate = lead ? { ...lead, patch: joinSides({ test: frozenTest, source: lead.patch }) } : nextFind(state);
  if (candidate) await record({ type: 'candidate_proposed', number: state.candidates.length + 1, candidate });
  else await record({ type: 'attempt_started', attempt: state.attempts + 1 });
}

/** An example's next proposal takes the place of an attempt by the model. */
export async function proposeBundled({ state, record }: Run, proposals: readonly Candidate[]): Promise<undefined> {
  const candidate = proposals[state.candidates.length];
  if (!candidate) throw new Error('The example has no more proposals.');
  await record({ type: 'candidate_proposed', number: state.candidates.length + 1, candidate });
}

export async function verify(run: Run): Promise<undefined> {
  const candidate = run.state.candidates.at(-1);
  if (!candidate) throw new Error('There is nothing to verify.');
  await judge(run, candidate);
}

async function judge(run: Run, candidate: TriedCandidate): Promise<void> {
  const { state, record } = run;
  await recordSurroundings(run, candidate.patch);
  const { number } = candidate;
  const { trimmed, ...proof } = await proofOf(run, candidate).catch((error) => proofCutShortBy(error, candidate));
  const patch = trimmed?.patch ?? candidate.patch;
  const verdict = heldToNamedTests(proof.verdict, state);
  if (trimmed) await record({ type: 'candidate_trimmed', number, ...trimmed });
  if (!state.reproduction && verdict.reproduces.length > 0) {
    const { test } = splitSides(patch);
    await record({ type: 'reproduced', test, failing: verdict.reproduces, output: verdict.outputBefore, draft: [] });
  }
  const confidence =
    verdict.verdict === 'verified' ? rateConfidence(withoutUpgrade(patch, state), verdict, candidate.search) : null;
  const bugClass =
    verdict.verdict === 'verified' && !state.subject
      ? await unlessBroken(run, classifyFix(splitSides(patch).source), undefined)
      : undefined;
  await record({ type: 'candidate_judged', number, verdict, confidence, bugClass });
}

async function proofOf(run: Run, candidate: Candidate): Promise<Proof> {
  const { patch, source, quoted } = candidate;
  const { understood, prepared } = run.state;
  const refusal = understood?.leads.find((lead) => lead.source === source && lead.quoted === quoted)?.refusal;
  if (refusal) return { verdict: refusal };
  const miscited = citationReasons(candidate, run.state);
  if (miscited.length > 0) return { verdict: verdictWithoutRuns('rejected', patch, miscited) };
  const { baseline, problem } = prepared ?? {};
  if (problem?.isCertain) return { verdict: inconclusive(patch, problem, problem.output ?? baseline?.run.output) };
  if (!baseline) throw new Error('A proof needs a baseline.');

  const { audit } = run.setup;
  const isOwn = source === 'model';
  const prover = await run.lab.prover(baseline);
  const options: ProofOptions = {
    audit,
    // A reviewer may well ask for what no test needs, and a person's commits are not ours to trim.
    mayTrim: isOwn && !run.state.started.task.revision,
    // The search has tried far more of its neighbours already, and audit cases reach what the protected ones do not.
    skipsMutants: candidate.search !== undefined || (audit !== undefined && 'cases' in audit),
    // A model that has not read the sources would write its tests for the old version.
    secondOpinion: async () =>
      secondOpinionOn(candidate, run.state) ?? (isOwn && !run.state.subject ? askSecondOpinion(run) : []),
  };
  const { migration } = prover.suite.bench;
  return migration ? proveMigration(prover, migration, patch, options) : prover.prove(patch, options);
}

/** Once a run has sources, each proposal must quote them truly. */
function citationReasons({ source, citations = [] }: Candidate, { research }: RunState): Reason[] {
  if (!research || (source !== 'model' && source !== 'bundled')) return [];
  return checkCitations(citations, sourcesOf(research)).map((message) => ({ code: 'citation_failed', message }));
}

/** The proof takes any old failure that is mended. Where the issue names its tests, it must be those. */
function heldToNamedTests(verdict: Verdict, { reproduction }: RunState): Verdict {
  const named = reproduction?.origin === 'named' ? reproduction.failing : [];
  const left = named.filter((test) => !verdict.failToPass.includes(test));
  if (verdict.verdict !== 'verified' || left.length === 0) return verdict;
  const message = `The issue is about tests that still fail with the patch: ${listSome(left)}.`;
  return amend(verdict, { reasons: [{ code: 'still_failing', message }] });
}

/** These are the candidate's faults, and must not end the run. */
function proofCutShortBy(error: unknown, { patch }: Candidate): Proof {
  // Git takes names and links that no file system does.
  if (hasCode(error, 'patch_invalid')) return { verdict: verdictOnBadDiff(error) };
  if (!(error instanceof InstallFailure)) throw error;
  const message = `The patch changes the dependencies. ${error.message}`;
  return { verdict: inconclusive(patch, { code: 'setup_failed', message, remedy: '' }, error.output) };
}

export async function submit(run: Run): Promise<undefined> {
  const { state, setup, record } = run;
  const proved = provedCandidate(state);
  if (!proved || !setup.publisher) throw new Error('There is nothing to submit, or nobody to submit it to.');
  if (proved.isProofStale) {
    await judge(run, proved);
    const stands = provedCandidate(run.state)?.number === proved.number;
    return stands ? submit(run) : undefined;
  }
  if (state.chosen === null) await record({ type: 'candidate_chosen', number: proved.number });
  const { revision } = state.started.task;
  const text = revision ? revisionText(state, revision, proved) : proposalText(state, proved);
  const proposal = { patch: certify(proved.patch, proved.verdict), ...text };
  await record({ type: 'published', publication: await setup.publisher(proposal, setup.signal) });
}
