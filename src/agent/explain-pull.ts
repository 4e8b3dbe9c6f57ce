import { readableDiff } from '../core/diff.js';
import type { Patch } from '../core/patch.js';
import { cutMiddle } from '../core/text.js';
import { paragraphs, prompt, tagged } from './prompts.js';
import { startTalk, type TalkOptions } from './unlogged.js';

const MAX_DESCRIPTION_LENGTH = 8000;
const MAX_DIFF_LENGTH = 40_000;
/** One answer, and one more try if that is empty or cut off. */
const MAX_STEPS = 2;

/** A pull request in a model's words; `null` if it has none. */
export async function explainPull(
  { title, body, patch }: { title: string; body: string; patch: Patch },
  options: TalkOptions,
): Promise<{ text: string; model: string } | null> {
  const talk = startTalk(prompt('explain-pull'), { ...options, limits: { ...options.limits, steps: MAX_STEPS } });
  const opening = paragraphs(
    tagged('description', paragraphs(title, cutMiddle(body, MAX_DESCRIPTION_LENGTH))),
    tagged('diff', cutMiddle(readableDiff(patch), MAX_DIFF_LENGTH)),
  );
  const answer = await talk.ask(opening, [], null);
  return typeof answer === 'string' ? { text: answer, model: talk.speaker() } : null;
}
