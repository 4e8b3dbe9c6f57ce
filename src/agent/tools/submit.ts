import { z } from 'zod';
import { type Citation, citationSchema, subjectSchema } from '../../core/research.js';
import { type AgentContext, type HandedIn, handInFix, handInTest, noteOn, refuseUnmendedTest } from '../hand-in.js';
import { defineTool, Refusal } from './tool.js';

export const MAX_QUESTIONS = 3;

const include = z.array(z.string()).optional().describe('Generated or binary files that belong in the patch.');

const fixSchema = z.object({
  cause: z.string().min(1).describe('What was wrong, and why that gives the symptom.'),
  title: z.string().min(1).describe("The commit's subject."),
  change: z.string().min(1).describe('What you changed, and any other behaviour that this changes.'),
  include,
});

async function takeFix(
  input: z.output<typeof fixSchema> & { citations?: Citation[] },
  context: AgentContext,
): HandedIn {
  const change = `${input.title.replace(/\s+/g, ' ')}\n${input.change}`;
  const words = { summary: input.cause, change, citations: input.citations };
  const result = await handInFix(await context.workspace.changes(input.include), words, context);
  await refuseUnmendedTest(result, context);
  return result;
}

export const submitFix = defineTool(
  'submit_fix',
  'Hands in the test and the fix, as one attempt. Your words go into the pull request: be brief.',
  fixSchema,
  takeFix,
);

export const submitCitedFix = defineTool(
  'submit_fix',
  'Hands in your changes, as one attempt. Your words go into the pull request: be brief.',
  fixSchema.extend({
    citations: z
      .array(citationSchema)
      .describe("The passages that the change rests on. `source` is a source's address."),
  }),
  takeFix,
);

export const researchChange = defineTool(
  'research_change',
  "Only if a new version of a vendor's API or a package caused the issue: gets its docs.",
  z.object({ vendor: z.string(), version: z.string() }),
  async (input, { prover, mayResearch }: AgentContext): HandedIn => {
    if (!prover || !mayResearch) throw new Refusal('This run has no documentation. Work from the repository.');
    const { data: subject } = subjectSchema.safeParse(input);
    if (!subject) throw new Refusal('Give one name and one version, such as stripe and 2025-03-31.basil.');
    return { text: 'Researching.', conclusion: { kind: 'migration', subject } };
  },
);

export const submitTest = defineTool(
  'submit_test',
  'Hands in the test alone, to see it fail; it is then frozen. With no changes, takes the tests that already fail.',
  z.object({ include }),
  async (input, context: AgentContext): HandedIn => handInTest(await context.workspace.changes(input.include), context),
);

export const withdrawTest = defineTool(
  'withdraw_test',
  'Declares the frozen test wrong. It costs one attempt.',
  z.object({ reason: z.string().min(1) }),
  async ({ reason }, { state }: AgentContext): HandedIn => {
    if (!state.reproduction) throw new Refusal('No test is frozen yet: just edit yours.');
    if (state.started.task.givenCheck) throw new Refusal('The user named this check, so it stands. Fix it or give up.');
    return { text: 'Withdrawn.', conclusion: { kind: 'test_withdrawn', reason } };
  },
);

export const submitUntestable = defineTool(
  'submit_untestable',
  'Hands in a change that no test could ever show, such as a typo in the docs.',
  z.object({ reason: z.string().min(1) }),
  async ({ reason }, { workspace, state }: AgentContext): HandedIn => {
    if (state.reproduction) throw new Refusal('A test already shows this issue. Call submit_fix.');
    const { patch, leftOut } = await workspace.changes();
    if (patch.length === 0) throw new Refusal(`No file has changed. Make the edit first.${noteOn(leftOut)}`);
    return { text: 'Submitted.', conclusion: { kind: 'untestable', patch, reason } };
  },
);

export const giveUp = defineTool(
  'give_up',
  'Ends the run. What you found, and up to three questions, are posted on the issue.',
  z.object({ reason: z.string().min(1), questions: z.array(z.string()).default([]) }),
  async ({ reason, questions }, _: AgentContext): HandedIn => ({
    text: 'Ended.',
    conclusion: { kind: 'gave_up', reason, questions: questions.slice(0, MAX_QUESTIONS) },
  }),
);
