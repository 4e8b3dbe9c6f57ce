import type { PatchPilotError } from '../core/errors.js';
import type { Trigger } from '../core/trigger.js';
import { blocks, prose } from './markdown.js';
import { HOW_TO_RETRY, HOW_TO_VERIFY_AGAIN } from './status.js';

/** Comments for a job that does not become a run. */

export function cannotStartNotice({ message, remedy }: PatchPilotError, asked: Trigger['kind']): string {
  return blocks(
    '### PatchPilot could not start',
    prose(message),
    `**What would help.** ${prose(remedy)}`,
    `<sub>${asked === 'verify' ? HOW_TO_VERIFY_AGAIN : HOW_TO_RETRY}</sub>`,
  );
}

export function takenOverNotice(pullRequest: number): string {
  return blocks(
    '### PatchPilot did not run again',
    `#${pullRequest} is open and holds commits from a person, which a new fix would overwrite. To get a new pull request, close it and comment \`/patchpilot retry\`.`,
  );
}

export function tooManyRunsNotice(runs: number): string {
  return blocks(
    '### PatchPilot is pausing on this issue',
    `It has been started ${runs} times within a day, which looks like a loop. Until the oldest of those is a day old, it ignores further requests here.`,
  );
}
