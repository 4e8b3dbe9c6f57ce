import { hasCode } from '../core/errors.js';
import type { Patch } from '../core/patch.js';
import type { BaseTree } from '../core/ports/source.js';
import { oneLine } from '../core/text.js';
import { applyQuotedDiff } from '../repair/apply-loosely.js';
import { diffsIn } from '../repair/quoted-diffs.js';
import { Refusal } from './tools/tool.js';

const MAX_CAUSE_LENGTH = 600;

/** The diff in a model's reply, and the words before it. `null` if there is none; a `Refusal` if it does not apply. */
export async function readDiffInWords(reply: string, tree: BaseTree): Promise<{ patch: Patch; cause: string } | null> {
  // Some servers leave the model's reasoning in its text, drafts and all.
  const text = reply.replace(/^[\s\S]*<\/think>/, '');
  const diff = diffsIn(text)
    .map((found) => found.text)
    .join('');
  if (diff === '') return null;
  const patch = await applyQuotedDiff(diff, tree).catch((error) => {
    throw hasCode(error, 'patch_invalid')
      ? new Refusal(`${error.message} Send the whole diff again, against the files as they first stood.`)
      : error;
  });
  const [before = ''] = text.split(/^\s*(?:```|~~~|diff --git |--- \S)/m);
  return { patch, cause: oneLine(before, MAX_CAUSE_LENGTH) || 'The model gave a diff, and no reason.' };
}
