import { type ErrorCode, PatchPilotError } from '../../core/errors.js';

/** One of a few words, in any letter case. `complaint` says what was given, and where. */
export function choiceOf<Choice extends string>(
  text: string | undefined,
  choices: readonly Choice[],
  code: ErrorCode,
  complaint: string,
): Choice | undefined {
  const choice = choices.find((candidate) => candidate === text?.toLowerCase());
  if (choice || text === undefined) return choice;
  throw new PatchPilotError(code, complaint, `Choose one of: ${choices.join(', ')}.`);
}
