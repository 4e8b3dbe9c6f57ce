// What a repository's own CI reports.
import { prepareEvent } from './changes.js';
import { checkRunJson, statusJson, workflowRunJson } from './json/ci.js';
import { commitJson } from './json/commits.js';
import { apiUrl } from './json/repositories.js';
import { commitAt } from './people-commits.js';
import type { CheckRun, Repo, Status } from './state.js';
import type { Delivery } from './webhooks.js';

/** A commit, or the one at which a branch stands now. */
type Target = { readonly sha: string } | { readonly branch: string };
type Conclusion = 'success' | 'failure' | 'neutral' | 'cancelled' | 'skipped' | 'timed_out' | 'action_required';

export type FinishedWorkflow = Target & {
  readonly conclusion: Conclusion;
  /** `CI`, unless said otherwise; its job is `test`, and the step that decides is `Run tests`. */
  readonly name?: string;
  readonly job?: string;
  readonly step?: string;
  /** It is served with a time before each line, as Actions writes it. */
  readonly log?: string;
};

export type FinishedCheck = Target & {
  readonly name: string;
  readonly conclusion: Conclusion;
  /** The app's slug: `other-ci`, unless said otherwise. */
  readonly app?: string;
  readonly title?: string;
  readonly summary?: string;
  readonly text?: string;
};

export type NewStatus = Target & {
  readonly state: Status['state'];
  readonly context?: string;
  readonly description?: string;
  readonly targetUrl?: string;
};

const shaOf = (repo: Repo, target: Target) =>
  commitAt(repo, 'sha' in target ? target.sha : `refs/heads/${target.branch}`);

export function newCheckRun({ world }: Repo, fields: Pick<CheckRun, 'app' | 'headSha' | 'name'>): CheckRun {
  return {
    ...fields,
    id: world.nextId(),
    suiteId: world.idOf('check-suite', `${fields.app}/${fields.headSha}`),
    status: 'queued',
    conclusion: null,
    externalId: null,
    detailsUrl: null,
    title: null,
    summary: null,
    text: null,
    annotations: [],
    startedAt: world.timestamp(),
    completedAt: null,
  };
}

/** GitHub tells the App of every check run, its own included. */
export function checkRunCompleted(repo: Repo, run: CheckRun): Delivery {
  const json = checkRunJson(repo, run);
  const { head_sha, app, pull_requests } = json;
  const head_branch = branchesAt(repo, head_sha)[0] ?? null;
  const check_run = { ...json, check_suite: { ...json.check_suite, head_branch, head_sha, app, pull_requests } };
  return prepareEvent(repo, 'check_run', `${run.app}[bot]`, { action: 'completed', check_run });
}

function branchesAt({ git }: Repo, sha: string): string[] {
  return [...git.refs()].flatMap(([ref, head]) => (head === sha && /^refs\/heads\/(.+)/.exec(ref)?.[1]) || []);
}

function addFinishedRun(repo: Repo, check: FinishedCheck, suiteId?: number): CheckRun {
  const { name, conclusion, app = 'other-ci', title = null, summary = null, text = null } = check;
  const queued = newCheckRun(repo, { app, name, headSha: shaOf(repo, check) });
  const ending = { status: 'completed', conclusion, completedAt: queued.startedAt };
  const run = { ...queued, ...ending, title, summary, text, suiteId: suiteId ?? queued.suiteId };
  repo.checkRuns.push(run);
  return run;
}

export function finishCheck(repo: Repo, check: FinishedCheck): Promise<Delivery> {
  return checkRunCompleted(repo, addFinishedRun(repo, check)).redeliver();
}

/** The check run of a job has no output: what went wrong is only in the log. */
export async function finishWorkflow(repo: Repo, workflow: FinishedWorkflow): Promise<[Delivery, Delivery]> {
  const { world } = repo;
  const { name = 'CI', job: jobName = 'test', step = 'Run tests', log = '' } = workflow;
  const job = addFinishedRun(repo, { ...workflow, name: jobName, app: 'github-actions' }, world.nextId());
  const branch = 'branch' in workflow ? workflow.branch : (branchesAt(repo, job.headSha)[0] ?? null);
  const run = { id: world.nextId(), name, branch, job, step, log };
  repo.workflowRuns.push(run);
  const details = { action: 'completed', workflow_run: workflowRunJson(repo, run), workflow: null };
  // The sender is whoever set the workflow off, so on the bot's pull request it is the bot.
  const runCompleted = prepareEvent(repo, 'workflow_run', repo.git.readCommit(job.headSha).author.name, details);
  return [await checkRunCompleted(repo, job).redeliver(), await runCompleted.redeliver()];
}

export function setStatus(repo: Repo, asked: NewStatus): Promise<Delivery> {
  const { world, git } = repo;
  const { state, context = 'ci/build', description = null, targetUrl = null } = asked;
  const sha = shaOf(repo, asked);
  const status = { id: world.nextId(), sha, state, context, description, targetUrl, createdAt: world.timestamp() };
  repo.statuses.push(status);
  // These are the branches that hold the commit, whether or not it is their head.
  const branches = [...git.refs()]
    .filter(([ref, head]) => ref.startsWith('refs/heads/') && git.isAncestor(sha, head))
    .map(([ref, head]) => ({
      name: ref.slice('refs/heads/'.length),
      commit: { sha: head, url: `${apiUrl(repo)}/commits/${head}` },
      protected: false,
    }));
  const about = { sha, name: `${repo.owner}/${repo.name}`, commit: commitJson(repo, git.readCommit(sha)), branches };
  return prepareEvent(repo, 'status', 'other-ci[bot]', { ...statusJson(repo, status), ...about }).redeliver();
}
