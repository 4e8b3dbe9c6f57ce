import { z } from 'zod';
import { type Task, textsOf } from '../core/task.js';
import { type Conversation, converse, withSteps } from './conversation.js';
import { describeIssue } from './prompts.js';
import { MAX_QUESTIONS } from './tools/submit.js';
import { defineTool } from './tools/tool.js';

const triageSchema = z.object({
  kind: z.enum(['testable', 'untestable', 'vague']),
  questions: z.array(z.string()).default([]).describe('Only for a vague issue.'),
});
export type Triage = z.infer<typeof triageSchema>;

const classify = defineTool('classify', 'Says what kind of issue this is.', triageSchema, async (input, _: null) => ({
  text: 'Noted.',
  conclusion: { kind: input.kind, questions: input.questions.slice(0, MAX_QUESTIONS) },
}));

/** An issue that shows code, an error or what was expected is worth a look, and the agent can still ask its questions afterwards. */
export function needsTriage({ issue, hint, givenCheck }: Task): boolean {
  const text = textsOf(issue).join('\n');
  const showsCode = /`|\w\([^(\n]*\)|\w(Error|Exception)\b|\s--\w|[a-z]_[a-z]|\bexpected\b/.test(text);
  const isAboutProse = /\b(typo|spelling|readme|docs?|documentation)\b/i.test(issue.title);
  return !hint && !givenCheck && (isAboutProse || !showsCode);
}

/** One short model call, before any sandbox is started. */
export async function triage(conversation: Conversation, task: Task): Promise<Triage> {
  const result = await converse(withSteps(conversation, 1), describeIssue(task), [classify], null);
  return result.kind === 'stopped' ? { kind: 'testable', questions: [] } : result;
}
