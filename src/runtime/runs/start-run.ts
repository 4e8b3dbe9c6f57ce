import { folderSource } from '../../adapters/git/folder.js';
import { siteOf } from '../../adapters/github/site.js';
import type { Model } from '../../core/ports/model.js';
import type { BaseTree } from '../../core/ports/source.js';
import { redactData } from '../../core/redact.js';
import { type Issue, newTask, type Task } from '../../core/task.js';
import type { ThreadAddress } from '../github/github-address.js';
import { fullName } from '../github/github-address.js';
import type { GitHub, WantedBase } from '../github/github-run.js';
import type { Services } from '../services.js';
import { settingsFor } from '../settings/repository-settings.js';
import { withTree } from './changes.js';
import type { Attendant } from './hand-over.js';
import { type Adapt, type LocalRun, LocalRunner } from './local-run.js';
import { isOnGitHub, type Place } from './place.js';
import { type RunPlan, savePlan } from './run-plan.js';
import { newTrace, whileOwning } from './trace.js';

export interface RunRequest extends Pick<RunPlan, 'auditFolder' | 'patchFile' | 'exportFile' | 'commits' | 'flags'> {
  goal: Task['goal'];
  /** From `findPlace`. */
  place: Place;
  issue: Issue | ThreadAddress;
  model: Model | null;
  hint?: string;
  givenCheck?: string;
  /** It takes an issue on GitHub, and a token. */
  opensPullRequest?: boolean;
  adapt?: Adapt;
  /** Makes the run's trace, if that is not to lie in the project. */
  makeTrace?(): Promise<string>;
}

/** Runs on a copy of a folder, or on a fresh clone. What is thrown was found before the run started. */
export async function startRun(services: Services, request: RunRequest, attendant: Attendant): Promise<LocalRun> {
  const { goal, place, model, hint = null, givenCheck, auditFolder, patchFile, exportFile, commits, flags } = request;
  const { settings, redact } = services;
  const runner = new LocalRunner(services, place.folder, attendant);
  const issue = isOnGitHub(request.issue)
    ? await (await runner.github()).readIssue(request.issue, model?.takesImages ?? false)
    : request.issue;
  const { wanted, ...target } =
    isOnGitHub(request.issue) && request.opensPullRequest && goal !== 'reproduce'
      ? await pullRequestTarget(await runner.github(), request.issue, place, attendant)
      : asGiven(place);
  const plan: RunPlan = { ...target, auditFolder, patchFile, exportFile, commits, flags: redactData(flags, redact) };

  return runner.withBase(plan, wanted, async (tree, { audit, auditHash }) => {
    const { pullRequestFor } = plan;
    if (pullRequestFor && plan.hasFolder) await tellOfLocalWork(place.folder, tree, attendant);
    const conventions = pullRequestFor
      ? await (await runner.github()).readConventions(pullRequestFor, tree)
      : undefined;
    const task = newTask({
      goal,
      issue,
      hint,
      base: tree.base,
      givenCheck: givenCheck ?? null,
      auditHash,
      conventions,
    });
    const usual = { task, tree, ...(await settingsFor(tree, settings, givenCheck)), model, audit };
    const work = (await request.adapt?.(usual)) ?? usual;
    const trace = await (request.makeTrace?.() ?? newTrace(place.folder));
    await savePlan(trace, plan, settings.home);
    return whileOwning(trace, () => runner.run(trace, plan, work));
  });
}

type Target = Pick<RunPlan, 'cloneUrl' | 'hasFolder' | 'pullRequestFor'> & { wanted: WantedBase };

const asGiven = ({ cloneUrl }: Place): Target => ({ cloneUrl, hasFolder: !cloneUrl, pullRequestFor: null, wanted: {} });

async function pullRequestTarget(
  github: GitHub,
  issue: ThreadAddress,
  place: Place,
  { tell }: Attendant,
): Promise<Target> {
  const { apiUrl, token } = github;
  const wanted = token ? await github.baseForPullRequest(issue, place) : null;
  if (wanted) {
    const cloneUrl = `${siteOf(apiUrl).web.origin}/${fullName(issue)}`;
    return { cloneUrl, hasFolder: !place.cloneUrl, pullRequestFor: { apiUrl, ...issue }, wanted };
  }
  tell?.(
    token
      ? `No pull request will be opened: ${place.cloneUrl ?? place.folder} is not ${place.cloneUrl ? '' : 'the root of a clone of '}${fullName(issue)}.`
      : 'No pull request will be opened: there is no token. For one, set GITHUB_TOKEN or run `gh auth login`.',
  );
  return asGiven(place);
}

async function tellOfLocalWork(folder: string, { base }: BaseTree, { tell, signal }: Attendant): Promise<void> {
  const local = await withTree(folderSource(folder), signal, async (tree) => tree.base.tree).catch(() => null);
  if (local === base.tree) return;
  tell?.(
    `The folder differs from ${base.branch} on GitHub, which is the base of the pull request. Uncommitted and unpushed work is left out; to work on the folder as it is, pass --no-pr.`,
  );
}
