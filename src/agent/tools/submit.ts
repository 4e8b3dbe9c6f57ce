import { z } from 'zod';
import { mayTidyTest } from '../../core/findings.js';
import { hashPatch, type Patch, pathsOf } from '../../core/patch.js';
import type { RunState } from '../../core/run-state.js';
import type { Candidate } from '../../core/task.js';
import { listSome } from '../../core/text.js';
import type { Prover } from '../../verify/prover.js';
import { joinSides } from '../../verify/sides.js';
import type { Workspace } from '../workspace.js';
import { defineTool, Refusal, type ToolResult } from './tool.js';

export type Conclusion =
  | { kind: 'test'; test: Patch; draft: Patch; failing: string[]; output: string }
  | { kind: 'fix'; candidate: Candidate }
  | { kind: 'untestable'; patch: Patch; reason: string }
  | { kind: 'test_withdrawn'; reason: string }
  | { kind: 'gave_up'; reason: string; questions: string[] };

export interface AgentContext {
  workspace: Workspace;
  state: RunState;
  /** `null` where the repository's tests cannot run. */
  prover: Pick<Prover, 'split' | 'reproduce'> | null;
}

type Result = Promise<ToolResult<Conclusion>>;

export const MAX_QUESTIONS = 3;

const include = z
  .array(z.string())
  .optional()
  .describe('Binary files that your commands made, and that belong in the patch.');

export function noteOn(leftOut: readonly string[], droppedTests: readonly string[] = []): string {
  const notes = [
    leftOut.length > 0 && `Left out as ignored or generated: ${listSome(leftOut, 10)}.`,
    droppedTests.length > 0 && `Dropped, since the test side is frozen: your changes to ${listSome(droppedTests, 10)}.`,
  ];
  return notes.flatMap((note) => (note ? ` ${note}` : [])).join('');
}

export function refuseRepeat(patch: Patch, { candidates }: RunState): void {
  const hash = hashPatch(patch);
  if (candidates.some((tried) => tried.verdict?.verdict === 'rejected' && hashPatch(tried.patch) === hash))
    throw new Refusal('This very patch has been tried, and failed. Change something else.');
}

export const submitTest = defineTool(
  'submit_test',
  'Hands in your changes to test files. The harness runs them on the base, and freezes them if they fail as they should. With no changes, the tests that already fail are taken as the reproduction.',
  z.object({ include }),
  async (input, { workspace, state, prover }: AgentContext): Result => {
    if (state.reproduction) throw new Refusal('The test is frozen. If it is wrong, call withdraw_test.');
    if (!prover) throw new Refusal('The tests of this repository cannot be run. Call submit_untestable or give_up.');
    const { patch, leftOut } = await workspace.changes(input.include);
    const { test, source } = prover.split(patch);
    const result = await prover.reproduce(test);
    if (result.kind === 'refused') {
      const reasons = result.reasons.map(({ message }) => message).join(' ');
      const notTests =
        source.length > 0 ? ` Not test files by name or place, so not included: ${listSome(pathsOf(source), 10)}.` : '';
      throw new Refusal(`Not a reproduction. ${reasons}${notTests}${noteOn(leftOut)}\n${result.output}`.trim());
    }
    const conclusion = { kind: 'test' as const, test, draft: source, failing: result.failing, output: result.output };
    return { text: `Accepted.${noteOn(leftOut)}`, conclusion };
  },
);

export const submitFix = defineTool(
  'submit_fix',
  'Hands in your changes to source files, as one attempt. Your words go into the pull request: be brief and plain.',
  z.object({
    cause: z
      .string()
      .min(1)
      .describe('What is wrong in the code, and why that gives the symptom. One to three sentences.'),
    title: z
      .string()
      .min(1)
      .describe("The subject of the commit, at most 70 characters: in the repository's style, or else imperative."),
    change: z.string().min(1).describe('What you changed. One or two sentences.'),
    include,
  }),
  async (input, { workspace, state, prover }: AgentContext): Result => {
    const frozen = state.reproduction?.test;
    if (!frozen || !prover)
      throw new Refusal('A failing test comes first: call submit_test. Your changes to source files are kept.');
    const changes = await workspace.changes(input.include);
    const { test, source } = prover.split(changes.patch);
    const kept = frozen.map(
      (change) => (mayTidyTest(state) && test.find(({ path }) => path === change.path)) || change,
    );
    const dropped = test.filter((change) => !kept.some((other) => hashPatch([other]) === hashPatch([change])));
    const note = noteOn(changes.leftOut, pathsOf(dropped));
    if (source.length === 0) throw new Refusal(`No source file has changed, so there is no fix to try.${note}`);

    const patch = joinSides({ test: kept, source });
    refuseRepeat(patch, state);
    const change = `${input.title.replace(/\s+/g, ' ')}\n${input.change}`;
    const candidate: Candidate = {
      source: 'model',
      summary: input.cause,
      change,
      patch,
      brought: 'both',
      quoted: null,
    };
    return { text: `Submitted: ${listSome(pathsOf(source), 10)}.${note}`, conclusion: { kind: 'fix', candidate } };
  },
);

export const withdrawTest = defineTool(
  'withdraw_test',
  'Declares the frozen test wrong, so that you can write another. It costs one attempt.',
  z.object({ reason: z.string().min(1) }),
  async ({ reason }, { state }: AgentContext): Result => {
    if (!state.reproduction) throw new Refusal('No test is frozen yet: just edit yours.');
    if (state.started.task.givenCheck) throw new Refusal('The user named this check, so it stands. Fix it or give up.');
    return { text: 'Withdrawn.', conclusion: { kind: 'test_withdrawn', reason } };
  },
);

export const submitUntestable = defineTool(
  'submit_untestable',
  'Hands in a change that no test could ever show, such as a typo in the documentation. It is posted as an unverified diff.',
  z.object({
    reason: z.string().min(1).describe('What you changed, and why no test can show it. One or two sentences.'),
  }),
  async ({ reason }, { workspace, state }: AgentContext): Result => {
    if (state.reproduction) throw new Refusal('A test already shows this issue. Call submit_fix.');
    const { patch, leftOut } = await workspace.changes();
    if (patch.length === 0) throw new Refusal(`No file has changed. Make the edit first.${noteOn(leftOut)}`);
    return { text: 'Submitted.', conclusion: { kind: 'untestable', patch, reason } };
  },
);

export const giveUp = defineTool(
  'give_up',
  'Ends the run without a fix. Your words are posted on the issue.',
  z.object({
    reason: z.string().min(1).describe('What you tried and found. One to three sentences.'),
    questions: z.array(z.string()).default([]).describe('At most three questions whose answers would let you go on.'),
  }),
  async ({ reason, questions }, _: AgentContext): Result => ({
    text: 'Ended.',
    conclusion: { kind: 'gave_up', reason, questions: questions.slice(0, MAX_QUESTIONS) },
  }),
);
