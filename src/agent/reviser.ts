import { z } from 'zod';
import { hashPatch, pathsOf } from '../core/patch.js';
import type { Response, Revision } from '../core/revision.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate } from '../core/task.js';
import { listSome, oneLine } from '../core/text.js';
import { noteOn, refuseRepeat } from './hand-in.js';
import { WORKSPACE_TOOLS } from './tools/index.js';
import { defineTool, Refusal, type Tool, type ToolResult } from './tools/tool.js';
import type { Workspace } from './workspace.js';

export type RevisionConclusion = { kind: 'revised'; candidate: Candidate } | { kind: 'answered'; response: Response };

interface Context {
  workspace: Workspace;
  state: RunState;
  revision: Revision;
}

type Result = Promise<ToolResult<RevisionConclusion>>;

const responseShape = {
  answers: z
    .array(z.object({ thread: z.int(), text: z.string().trim().min(1) }))
    .default([])
    .describe('One for each thread, by its number. Each is posted in its thread.'),
  reply: z.string().default('').describe('Your answer to all that is not in a thread. It is posted as a comment.'),
};

const submitRevision = defineTool(
  'submit_revision',
  'Hands in the workspace as one more commit on the pull request. Your words are posted if the harness proves it.',
  z.object({
    subject: z.string().trim().min(1).describe('The subject of this commit: imperative, at most 70 characters.'),
    cause: z.string().trim().min(1).describe("For the pull request's body: what was wrong in the base, and why."),
    change: z.string().trim().min(1).describe('For its body: what the whole pull request now changes.'),
    title: z.string().optional().describe("Only if the pull request's title no longer fits."),
    ...responseShape,
  }),
  async (input, { workspace, state, revision }: Context): Result => {
    const response = responseTo(revision, input);
    const { patch, leftOut } = await workspace.changes();
    const note = noteOn(leftOut);
    if (hashPatch(patch) === hashPatch(revision.patch))
      throw new Refusal(`No file has changed. Make the change, or call answer.${note}`);
    refuseRepeat(patch, state);

    const candidate: Candidate = {
      source: 'model',
      summary: input.cause,
      change: `${oneLine(input.title ?? '', 256) || revision.pullRequest.title}\n${input.change}`,
      patch,
      brought: 'both',
      // A retry must not go back to the quoted diff that the reviewers had changed.
      quoted: state.started.task.earlierFix?.candidate.quoted ?? null,
      amendment: { ...response, subject: input.subject },
    };
    return { text: `Submitted: ${listSome(pathsOf(patch), 10)}.${note}`, conclusion: { kind: 'revised', candidate } };
  },
);

const answer = defineTool(
  'answer',
  'Answers the review with no commit. Whatever you changed in the workspace is dropped.',
  z.object(responseShape),
  async (input, { revision }: Context): Result => {
    const response = responseTo(revision, input);
    if (!response.reply && response.answers.length === 0) throw new Refusal('Say in `reply` why nothing changes.');
    return { text: 'Posted.', conclusion: { kind: 'answered', response } };
  },
);

export const REVISER_TOOLS: readonly Tool<Context, RevisionConclusion>[] = [...WORKSPACE_TOOLS, submitRevision, answer];

/** The model knows the threads by their place, counted from 1, and GitHub by their ids. */
function responseTo({ threads }: Revision, { answers, reply }: Response): Response {
  const numbers = answers.map(({ thread }) => thread).sort((a, b) => a - b);
  if (numbers.join() !== threads.map((_, index) => index + 1).join()) {
    throw new Refusal(
      threads.length === 0
        ? 'There are no threads. Leave out `answers`, and use `reply`.'
        : `Give one answer for each thread, from 1 to ${threads.length}. You answered: ${numbers.join(', ') || 'none'}.`,
    );
  }
  const byPlace = answers.toSorted((a, b) => a.thread - b.thread);
  return {
    reply: reply.trim(),
    answers: threads.map(({ id }, index) => ({ thread: id, text: byPlace[index]?.text ?? '' })),
  };
}
