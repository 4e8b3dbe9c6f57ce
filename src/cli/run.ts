import { issueFromText } from '../core/issue-text.js';
import type { Model } from '../core/ports/model.js';
import type { Issue, Task } from '../core/task.js';
import { isUrl, type ThreadAddress } from '../runtime/github/github-address.js';
import { chooseModel, SET_A_KEY, warningOnPrice } from '../runtime/model.js';
import type { LocalRun } from '../runtime/runs/local-run.js';
import { findPlace } from '../runtime/runs/place.js';
import type { RunPlan } from '../runtime/runs/run-plan.js';
import { type RunRequest, startRun } from '../runtime/runs/start-run.js';
import type { Settings } from '../runtime/settings/settings.js';
import { type Attendance, type AttendFlags, attendRun } from './attend.js';
import { issueOrAddress, resolveAuditFolder, resolveFolder, resolveOutputFile, usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags, tellOn } from './open-services.js';
import { Questions } from './questions.js';
import type { Terminal } from './terminal.js';

export interface RunFlags extends SettingFlags, AttendFlags {
  testCommand?: string;
  hint?: string;
  audit?: string;
  llmRepair: boolean;
  pr: boolean;
  patchFile?: string;
}

/** What a command adds to its flags. */
interface Job extends Pick<RunRequest, 'goal' | 'issue' | 'adapt' | 'exportFile'>, Omit<Attendance<LocalRun>, 'start'> {
  settings: Settings;
}

export async function runCommand(
  goal: Task['goal'],
  words: string[],
  flags: RunFlags,
  terminal: Terminal,
): Promise<number> {
  checkRunFlags(flags, terminal);
  const settings = await loadSettings(flags, terminal);
  const questions = new Questions(terminal);
  try {
    const issue = await (words.length > 0
      ? issueOrAddress(words, settings.env, terminal)
      : askForBug(questions, settings, terminal));
    return await runWithFlags({ goal, issue, settings, questions }, flags, terminal);
  } finally {
    questions.close();
  }
}

/** Starts a run as `run`'s flags say, attends it, and gives the exit status. */
export async function runWithFlags(job: Job, flags: RunFlags, terminal: Terminal): Promise<number> {
  const { goal, issue, adapt, exportFile, settings } = job;
  const request: RunRequest = {
    goal,
    issue,
    adapt,
    exportFile,
    ...checkRunFlags(flags, terminal),
    place: await findPlace({ repo: flags.repo, issue, cwd: terminal.cwd }, settings.env),
    model: flags.llmRepair ? await modelFor(settings, flags, terminal) : null,
    hint: flags.hint,
    givenCheck: flags.testCommand,
    opensPullRequest: flags.pr,
    commits: flags.commit,
    flags: flagsToKeep(flags, settings),
  };
  const { folder, cloneUrl } = request.place;
  return attendRun(flags, terminal, {
    ...job,
    start: async (attendant, live) =>
      startRun(await openServices(settings, cloneUrl ? undefined : folder, live), request, attendant),
  });
}

/** Gives the paths that they name. */
export function checkRunFlags(
  { repo, testCommand, audit, patchFile }: Pick<RunFlags, 'repo' | 'testCommand' | 'audit' | 'patchFile'>,
  terminal: Terminal,
): Pick<RunPlan, 'auditFolder' | 'patchFile'> {
  if (repo !== undefined && !isUrl(repo)) resolveFolder(repo, terminal);
  if (testCommand?.trim() === '')
    throw usageError('--test-command is empty.', 'Give a command, or leave the flag out.');
  return {
    auditFolder: resolveAuditFolder(audit, terminal),
    patchFile: patchFile === undefined ? undefined : resolveOutputFile(patchFile, terminal),
  };
}

export async function modelFor(settings: Settings, flags: SettingFlags, terminal: Terminal): Promise<Model | null> {
  const model = await chooseModel(settings.env);
  if (!model && flags.model) {
    throw usageError('--model is given, but no key is set.', SET_A_KEY);
  }
  // The budgets that runs share are the App's.
  const warning = warningOnPrice(model, { ...settings, budgets: [] });
  if (warning) tellOn(terminal)(warning);
  return model;
}

/** Those that a resume must know. What came from the environment is read from there again. */
export function flagsToKeep(flags: SettingFlags & AttendFlags, { chosen }: Settings): RunPlan['flags'] {
  const { sandbox, image, setupCommand, build, provider, model, approveEdits } = flags;
  const dockerfile = chosen.image && 'dockerfile' in chosen.image ? chosen.image.dockerfile : undefined;
  return { sandbox, image, dockerfile, setupCommand, build, provider, model, approveEdits };
}

async function askForBug(questions: Questions, { env }: Settings, terminal: Terminal): Promise<Issue | ThreadAddress> {
  if (!terminal.stdin.isTTY) {
    throw usageError(
      'No issue is given.',
      'Pass a GitHub URL, owner/repo#N, a file, - for standard input, or plain words.',
    );
  }
  terminal.stderr.write('What goes wrong? Describe it, or name a GitHub issue or a file.\n');
  const [first = '', ...rest] = await questions.askForLines('> ');
  if (!first.trim() && rest.length === 0)
    throw usageError('No issue is given.', 'Say what goes wrong, and what you expected.');
  return rest.length > 0 ? issueFromText([first, ...rest].join('\n')) : issueOrAddress([first.trim()], env, terminal);
}
