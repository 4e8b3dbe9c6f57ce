import { COMMANDS, type CommandName, commandNamed, isCommandName, type Place } from '../core/commands.js';
import type { PatchPilotError } from '../core/errors.js';
import { nearest } from '../core/nearest.js';
import type { Trigger } from '../core/trigger.js';
import { blocks, code, codeList, prose } from './markdown.js';
import { HOW_TO_REVISE_AGAIN } from './revision.js';
import { HOW_TO_MIGRATE_AGAIN, HOW_TO_REPRODUCE_AGAIN, HOW_TO_RETRY, HOW_TO_VERIFY_AGAIN } from './status.js';

/** Comments for a job that does not become a run. */

const NAMES = Object.keys(COMMANDS).filter(isCommandName);
const PLACES: Record<Place, string> = {
  issue: 'an issue',
  own_pull_request: "the bot's pull request",
  pull_request: 'a pull request',
};
const HOW_TO_ASK_AGAIN: Partial<Record<Trigger['kind'], string>> = {
  verify: HOW_TO_VERIFY_AGAIN,
  reproduce: HOW_TO_REPRODUCE_AGAIN,
  migrate: HOW_TO_MIGRATE_AGAIN,
  revise: HOW_TO_REVISE_AGAIN,
  review: HOW_TO_REVISE_AGAIN,
  ci_failed: HOW_TO_REVISE_AGAIN,
};

export function cannotStartNotice(
  { message, remedy }: Pick<PatchPilotError, 'message' | 'remedy'>,
  asked: Trigger['kind'],
): string {
  return blocks(
    '### PatchPilot could not start',
    prose(message),
    `**What would help.** ${prose(remedy)}`,
    `<sub>${HOW_TO_ASK_AGAIN[asked] ?? HOW_TO_RETRY}</sub>`,
  );
}

export function takenOverNotice(pullRequest: number): string {
  return blocks(
    '### PatchPilot did not run again',
    `#${pullRequest} is open and holds commits from a person, which a new fix would overwrite. To build on them, comment \`/patchpilot revise\` there, with what should change. To get a new pull request, close it and comment \`/patchpilot retry\` on the issue.`,
  );
}

export function revisedNotice(pullRequest: number): string {
  return blocks(
    '### PatchPilot did not run again',
    `#${pullRequest} has been revised, and a new fix would undo that. To change it further, comment \`/patchpilot revise\` there. Once its base has moved, \`/patchpilot retry\` with no hint proves it on the new one. To start afresh, close it first.`,
  );
}

export function tooManyRunsNotice(runs: number): string {
  return blocks(
    '### PatchPilot is pausing on this issue',
    `It has been started ${runs} times within a day, which looks like a loop. Until the oldest of those is a day old, it ignores further requests here.`,
  );
}

export function leavingCiNotice(failed: readonly string[], tries: number): string {
  return blocks(
    '### PatchPilot leaves this to you',
    `CI fails again (${codeList(failed)}), and it has had its ${tries} tries at that.`,
    `<sub>${HOW_TO_REVISE_AGAIN}</sub>`,
  );
}

export function brokenBaseNotice(failed: readonly string[], branch: string): string {
  return `CI fails here (${codeList(failed)}), but it fails on ${code(branch)} too, so PatchPilot has changed nothing.`;
}

export const NOT_OPEN = 'PatchPilot works only on what is open. Reopen this, and ask again.';

export const NOTHING_TO_STOP = 'PatchPilot has nothing running or waiting here.';

export const NOTHING_TO_REVISE =
  'PatchPilot found no open thread and no request to act on. Say what should change: `/patchpilot revise` and your words.';

export const closedNotice = (issue: number) =>
  `This pull request is closed. For a new one, comment \`/patchpilot retry\` on #${issue}.`;

/** @param typed the word that stood in the place of a command */
export function helpNotice(typed: string | null): string {
  if (typed === null) return blocks('### PatchPilot commands', describeCommands());
  const meant = nearest(typed, NAMES);
  const suggestion = meant ? ` Did you mean \`/patchpilot ${meant}\`?` : '';
  return blocks(`PatchPilot has no command ${code(typed, 60)}.${suggestion}`, describeCommands());
}

export function misplacedNotice(name: CommandName): string {
  return blocks(`\`/patchpilot ${name}\` works only on ${placesOf(name)}.`, describeCommands());
}

export function notInThreadsNotice(): string {
  return blocks('In a review thread, only `/patchpilot revise` works. Write other commands here.', describeCommands());
}

function placesOf(name: CommandName): string {
  const { places } = commandNamed(name);
  const widest = places.filter((place) => place !== 'own_pull_request' || !places.includes('pull_request'));
  return widest.map((place) => PLACES[place]).join(' or ');
}

function describeCommands(): string {
  const rows = NAMES.map((name) => {
    const { takes, does } = commandNamed(name);
    return `| \`/patchpilot ${name}${takes ? ` [${takes}]` : ''}\` | ${placesOf(name)} | ${does} |`;
  });
  return blocks(
    ['| Command | On | What it does |', '| --- | --- | --- |', ...rows].join('\n'),
    '<sub>A command starts a line, and needs write access. A review that requests changes is a `revise`.</sub>',
  );
}
