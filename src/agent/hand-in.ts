import { readableDiff } from '../core/diff.js';
import { mayTidyTest, withoutUpgrade } from '../core/findings.js';
import { hashPatch, type Patch, pathsOf } from '../core/patch.js';
import type { Subject } from '../core/research.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate } from '../core/task.js';
import { listSome } from '../core/text.js';
import type { Prover } from '../verify/prover.js';
import { joinSides } from '../verify/sides.js';
import type { Changes } from './changes.js';
import { Refusal, type ToolResult } from './tools/tool.js';
import type { Workspace } from './workspace.js';

/** A test that fails as it should, with the source changes that had been made by then. */
export interface FailingTest {
  test: Patch;
  draft: Patch;
  failing: string[];
  output: string;
}

export type Conclusion =
  | { kind: 'test'; reproduction: FailingTest }
  | { kind: 'fix'; candidate: Candidate /** If the test came with the fix. */; reproduction?: FailingTest }
  | { kind: 'untestable'; patch: Patch; reason: string }
  | { kind: 'migration'; subject: Subject }
  | { kind: 'test_withdrawn'; reason: string }
  | { kind: 'gave_up'; reason: string; questions: string[] };

export interface AgentContext {
  workspace: Workspace;
  state: RunState;
  /** `null` where the repository's tests cannot run. */
  prover: Pick<Prover, 'split' | 'reproduce' | 'failureWith'> | null;
  mayResearch?: boolean;
}

export type HandedIn = Promise<ToolResult<Conclusion>>;

export async function handInTest(changes: Changes, context: AgentContext): HandedIn {
  if (context.state.reproduction) throw new Refusal('The test is frozen. If it is wrong, call withdraw_test.');
  const reproduction = await reproduceWith(changes, context);
  return { text: `Accepted.${noteOn(changes.leftOut)}`, conclusion: { kind: 'test', reproduction } };
}

/** A fix that brings its test saves a model call. The test must still fail first, by itself. */
export async function handInFix(
  changes: Changes,
  words: Pick<Candidate, 'summary' | 'change' | 'citations'>,
  context: AgentContext,
): HandedIn {
  const { state } = context;
  const { test, source } = proverIn(context).split(changes.patch);
  const tidied = (change: Patch[number]) =>
    (mayTidyTest(state) && test.find(({ path }) => path === change.path)) || change;
  // Beside an adapter's cases, the repository's tests may have to follow the new version.
  const kept = state.started.task.migration?.contract ? test : (state.reproduction?.test.map(tidied) ?? test);
  const dropped = test.filter((change) => !kept.some((other) => hashPatch([other]) === hashPatch([change])));
  const note = noteOn(changes.leftOut, pathsOf(dropped));
  if (withoutUpgrade(source, state).length === 0)
    throw new Refusal(`No source file has changed, so there is no fix to try.${note}`);

  const patch = joinSides({ test: kept, source });
  refuseRepeat(patch, state);
  const reproduction = state.reproduction ? undefined : await reproduceWith(changes, context);
  const candidate: Candidate = { source: 'model', ...words, patch, brought: 'both', quoted: null };
  return {
    text: `Submitted: ${listSome(pathsOf(source), 10)}.${note}`,
    conclusion: { kind: 'fix', candidate, reproduction },
  };
}

/** A test that nobody has seen pass may be the one at fault. Frozen, it would cost an attempt, and another to withdraw it. */
export async function refuseUnmendedTest({ conclusion }: ToolResult<Conclusion>, context: AgentContext): Promise<void> {
  if (conclusion?.kind !== 'fix' || !conclusion.reproduction?.test.length) return;
  const { test, draft, failing } = conclusion.reproduction;
  const output = await proverIn(context).failureWith({ test, source: draft }, failing);
  if (output !== null)
    throw new Refusal(
      `Your test fails with your fix too. Nothing was handed in: correct either, and try again.\n${output}`,
    );
}

async function reproduceWith({ patch, leftOut }: Changes, context: AgentContext): Promise<FailingTest> {
  const prover = proverIn(context);
  const { test, source } = prover.split(patch);
  const result = await prover.reproduce(test);
  if (result.kind === 'fails') return { test, draft: source, failing: result.failing, output: result.output };
  const reasons = result.reasons.map(({ message }) => message).join(' ');
  const notTests =
    source.length > 0
      ? ` It was run without your changes to ${listSome(pathsOf(source), 10)}, which are not test files by name or place.`
      : '';
  throw new Refusal(`Not a reproduction. ${reasons}${notTests}${noteOn(leftOut)}\n${result.output}`.trim());
}

function proverIn({ prover }: AgentContext) {
  if (prover) return prover;
  throw new Refusal('The tests of this repository cannot be run. Call submit_untestable or give_up.');
}

export function noteOn(leftOut: readonly string[], droppedTests: readonly string[] = []): string {
  const notes = [
    leftOut.length > 0 && `Left out as ignored or generated: ${listSome(leftOut, 10)}.`,
    droppedTests.length > 0 && `Dropped, since the test side is frozen: your changes to ${listSome(droppedTests, 10)}.`,
  ];
  return notes.flatMap((note) => (note ? ` ${note}` : [])).join('');
}

/** Of an earlier run's patches, only the diffs are at hand. */
export function refuseRepeat(patch: Patch, state: RunState): void {
  const { task } = state.started;
  const [hash, diff] = [hashPatch(patch), readableDiff(withoutUpgrade(patch, state))];
  // A patch that fell for its quotations never ran.
  const hasFailed = (reasons: readonly { code: string }[]) => reasons.some(({ code }) => code !== 'citation_failed');
  const isRepeat =
    state.candidates.some(
      ({ verdict, patch: tried }) =>
        verdict?.verdict === 'rejected' && hasFailed(verdict.reasons) && hashPatch(tried) === hash,
    ) ||
    task.earlierHypotheses.some(
      (tried) => tried.tree === task.base.tree && tried.diff === diff && hasFailed(tried.reasons),
    );
  if (isRepeat) throw new Refusal('This very patch has been tried, and failed. Change something else.');
}
