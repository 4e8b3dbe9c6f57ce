import { converse, withSteps } from '../../agent/conversation.js';
import { readDiffInWords } from '../../agent/diff-in-words.js';
import { describeIssue, paragraphs, prompt, tagged } from '../../agent/prompts.js';
import type { Ending } from '../../core/events.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import { admit } from '../../verify/admit.js';
import { conversationOf } from '../conversation.js';
import { unverified } from '../endings.js';
import type { Run } from '../run.js';
import { stopped } from '../stops.js';

/** The model may mend a diff that does not apply. */
const MAX_REPLIES = 3;

/** All that a run can do without a sandbox: it shows the model every file of a small tree, and takes a diff back. */
export async function suggest(run: Run): Promise<Ending> {
  const { tree, settings } = run.setup;
  await run.record({ type: 'step_started', step: 'execute' });
  const conversation = withSteps(conversationOf(run, 'fixer'), MAX_REPLIES);
  const system = prompt('fixer-in-words');
  const opening = paragraphs(describeIssue(run.state.started.task), ...(await everyFile(tree)));
  const result = await converse<null, { kind: 'diff'; patch: Patch; cause: string }>(
    { ...conversation, system },
    opening,
    [],
    null,
    {
      inWords: {
        system,
        reminder: 'Give one unified diff in a fenced block.',
        async take(text) {
          const found = await readDiffInWords(text, tree);
          if (!found) return null;
          const [objection] = admit(found.patch, { tree, ...settings });
          return objection ? { text: objection.message } : { text: '', conclusion: { kind: 'diff', ...found } };
        },
      },
    },
  );
  if (result.kind === 'diff')
    return unverified(result.patch, `No code runs here, so nothing has tested this. ${result.cause}`);
  if (result.by !== 'steps' && result.by !== 'idleness') return stopped(run.state, result);
  return { outcome: 'unresolved', reason: 'The model gave no diff that applies.', remedy: 'Retry with a hint.' };
}

async function everyFile(tree: BaseTree): Promise<string[]> {
  const shown: string[] = [];
  for await (const { path, bytes } of tree.files()) shown.push(`${path}\n${tagged('file', bytes.toString())}`);
  return shown;
}
