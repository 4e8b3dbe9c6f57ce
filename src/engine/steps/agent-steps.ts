import { writeEdgeCases } from '../../agent/auditor.js';
import type { Stop } from '../../agent/conversation.js';
import { letFixerWork } from '../../agent/fixer.js';
import type { Conclusion, FailingTest } from '../../agent/hand-in.js';
import { describeRepository } from '../../agent/overview.js';
import { describeStartingPoints } from '../../agent/starting-points.js';
import { hasCode } from '../../core/errors.js';
import type { Ending } from '../../core/events.js';
import { sentBackCandidate } from '../../core/findings.js';
import type { Patch } from '../../core/patch.js';
import { count } from '../../core/text.js';
import type { Prover } from '../../verify/prover.js';
import { joinSides } from '../../verify/sides.js';
import { conversationOf } from '../conversation.js';
import { mayFindFreeTest, nextLead } from '../decide.js';
import { gaveUp, unverified } from '../endings.js';
import type { Run, StepFunction } from '../run.js';
import { stopped } from '../stops.js';
import { unlessBroken } from '../unless-broken.js';
import { withWorkspace } from '../workspace.js';
import { findFreeTest } from './free-tests.js';
import { recordRanking } from './mapping.js';

export async function explore(run: Run): Promise<undefined> {
  // A run that an earlier release prepared has no ranking yet.
  await recordRanking(run);
  const { state, setup, record } = run;
  const repository = await describeRepository(setup.tree, state.prepared?.baseline ?? null);
  const startingPoints = await unlessBroken(run, describeStartingPoints(setup.tree, await run.codeMap(), state), []);
  await record({ type: 'explored', overview: [repository, ...startingPoints].join('\n\n') });
}

/** Ends with a frozen test: the check that the user named, one that needs no model, or one that the agent writes. */
export const reproduce: StepFunction = async (run) => {
  const prover = run.state.started.task.givenCheck === null ? null : await proverOf(run);
  if (!prover) return findTest(run);

  const result = await prover.reproduce([]);
  if (result.kind === 'fails') return conclude(run, { kind: 'test', reproduction: { ...result, test: [], draft: [] } });
  const reason =
    'The named check does not fail in the same way three times running, so passing it would prove nothing.';
  return { outcome: 'not_reproduced', reason, remedy: 'Name a check that always fails.', output: result.output };
};

async function findTest(run: Run): Promise<Ending | undefined> {
  const { prepared, started, messages } = run.state;
  // A model that is at work on a test goes on with it.
  if (mayFindFreeTest(run.state) && !messages.some(({ conversation }) => conversation === 'fixer')) {
    const found = prepared?.baseline
      ? await unlessBroken(run, findFreeTest(run, prepared.baseline), undefined)
      : undefined;
    await run.record(found ? { type: 'reproduced', ...found, draft: [] } : { type: 'free_tests_sought' });
    if (found) return undefined;
  }
  return started.model === null ? undefined : conclude(run, await letAgentWork(run, []));
}

/** One attempt by the model, from a clean tree. */
export const execute: StepFunction = async (run) => {
  const { reproduction, isReproductionNew } = run.state;
  const { test = [], draft = [] } = reproduction ?? {};
  const start = isReproductionNew ? joinSides({ test, source: draft }) : (sentBackCandidate(run.state)?.patch ?? test);
  return conclude(run, await letAgentWork(run, start));
};

/** Edge-case tests from a conversation that sees only the issue and the base. */
export async function askSecondOpinion(run: Run): Promise<Patch> {
  const writing = withWorkspace(run, [], (workspace) =>
    writeEdgeCases(conversationOf(run, 'auditor'), run.state, workspace),
  );
  const tests = await writing.catch((error) => {
    if (!hasCode(error, 'model_failed')) throw error;
    // The fix is proved without it; its confidence is merely not raised.
    run.setup.onError(error);
    return [];
  });
  await run.record({ type: 'second_opinion_written', tests });
  return tests;
}

export function proverOf({ state, lab }: Run): Promise<Prover> | null {
  return state.prepared?.baseline && !state.prepared.problem ? lab.prover(state.prepared.baseline) : null;
}

function letAgentWork(run: Run, applied: Patch) {
  const conversation = conversationOf(run, run.state.subject ? 'migrator' : 'fixer');
  const { state, setup, signal } = run;
  const { tree, approveEdit, docs } = setup;
  return withWorkspace(
    run,
    applied,
    async (workspace) =>
      letFixerWork(conversation, tree, {
        workspace,
        state,
        prover: await proverOf(run),
        mayResearch: docs !== undefined,
      }),
    approveEdit && ((edit) => approveEdit(edit, signal)),
  );
}

/** The fix that came with a test stays a draft if only the test was asked for, or a quoted fix has waited for one. */
async function beginAttemptWith(run: Run, reproduction: FailingTest): Promise<boolean> {
  await run.record({ type: 'reproduced', ...reproduction });
  if (run.state.started.task.goal === 'reproduce' || nextLead(run.state)) return false;
  await run.record({ type: 'attempt_started', attempt: run.state.attempts + 1 });
  return true;
}

async function conclude(run: Run, conclusion: Conclusion | Stop): Promise<Ending | undefined> {
  const { state, record } = run;
  switch (conclusion.kind) {
    case 'test':
      await record({ type: 'reproduced', ...conclusion.reproduction });
      return undefined;
    case 'fix': {
      const { reproduction, candidate } = conclusion;
      if (reproduction && !(await beginAttemptWith(run, reproduction))) return undefined;
      await record({ type: 'candidate_proposed', number: state.candidates.length + 1, candidate });
      return undefined;
    }
    case 'migration':
      await record({ type: 'migration_found', subject: conclusion.subject });
      return undefined;
    case 'test_withdrawn':
      await record({ type: 'test_withdrawn', reason: `The model withdrew its test: “${conclusion.reason}”` });
      return undefined;
    case 'untestable':
      return unverified(conclusion.patch, conclusion.reason);
    case 'gave_up':
      return gaveUp(state, conclusion.reason, conclusion.questions);
    case 'stopped': {
      const { by } = conclusion;
      if (!state.isAttempting || (by !== 'steps' && by !== 'repetition')) return stopped(state, conclusion);
      const reason =
        by === 'steps'
          ? `An attempt used its ${count(state.started.limits.steps, 'step')} without a fix.`
          : 'An attempt was stopped, since it kept repeating the same calls.';
      await record({ type: 'attempt_abandoned', reason });
      return undefined;
    }
  }
}
