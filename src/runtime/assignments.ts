import { planBranch } from '../adapters/github/branches.js';
import { readDiscussion } from '../adapters/github/discussion.js';
import { githubPublisher } from '../adapters/github/publisher.js';
import { revisionPublisher } from '../adapters/github/revision-publisher.js';
import { databaseStore } from '../adapters/store/database-store.js';
import { inheritance } from '../core/findings.js';
import type { BaseTree } from '../core/ports/source.js';
import { replay } from '../core/run-state.js';
import { type Issue, newTask, type Task } from '../core/task.js';
import { visibleText } from '../core/visible-text.js';
import type { Work } from '../engine/run.js';
import { NOTHING_TO_REVISE, takenOverNotice } from '../report/notices.js';
import { openRepository, withBase } from './bases.js';
import { pullRequestChange, withTree } from './changes.js';
import { readConventions } from './conventions.js';
import type { RunContext } from './job-context.js';
import { readRevision } from './revision-request.js';
import { verification } from './verify-patch.js';

const NO_CHECK = 'The check was not posted.';

/** What an assignment comes to: work for the engine, or a notice that says why there is none. */
export interface Outlets {
  work(work: Work): Promise<void>;
  decline(notice: string): Promise<void>;
}

/** Fetches what the trigger is about, and keeps it for as long as `outlets.work` runs. */
export function assign(context: RunContext, resumed: Task | undefined, outlets: Outlets): Promise<void> {
  const { kind } = context.job.trigger;
  if (kind === 'verify') return verifyPullRequest(context, resumed, outlets);
  const isRevision = kind === 'revise' || kind === 'review' || kind === 'ci_failed';
  return (isRevision ? revisePullRequest : workOnIssue)(context, resumed, outlets);
}

function workOnIssue(context: RunContext, resumed: Task | undefined, { work, decline }: Outlets): Promise<void> {
  const { job, client, model, pull, log } = context;
  const goal = job.trigger.kind === 'reproduce' ? 'reproduce' : 'fix';
  const issueNumber = pull?.issueNumber ?? job.trigger.issue.number;
  const wanted = resumed ? { ...resumed.base, wasTip: true } : { branch: pull?.baseBranch };
  return withBase(context, wanted, async (tree, configured) => {
    const { commit } = tree.base;
    const plan = goal === 'fix' && !resumed && commit ? await planBranch(client, issueNumber, commit) : null;
    if (plan?.pullRequest && plan.isTakenOver) return decline(takenOverNotice(plan.pullRequest.number));
    const hint = job.trigger.hint && visibleText(job.trigger.hint).trim();
    const task = resumed ?? (await taskFor(context, tree, { goal, hint: hint || null }));
    const publisher = githubPublisher(client, issueNumber, tree, (err) => log.warn({ err }, NO_CHECK));
    await work({ ...configured, task, tree, model, publisher });
  });
}

async function revisePullRequest(context: RunContext, resumed: Task | undefined, outlets: Outlets): Promise<void> {
  const { client, model, pull, log, signal } = context;
  if (!pull) return;
  const request = resumed?.revision ?? (await readRevision(context, pull));
  if (!request) return outlets.decline(NOTHING_TO_REVISE);
  const change = await pullRequestChange(client, pull.number);
  const wanted = resumed?.base ?? { branch: pull.baseBranch, commit: change.baseCommit };
  await withBase(context, wanted, async (tree, configured) => {
    const { number, url, title, branch } = pull;
    const revision = resumed?.revision ?? {
      ...request,
      pullRequest: { number, url, title, branch, head: change.commit },
      patch: await change.patchOn(tree, signal),
    };
    const task = resumed ?? (await taskFor(context, tree, { goal: 'revise', revision }));
    const publisher = revisionPublisher(client, revision.pullRequest, tree, (err) => log.warn({ err }, NO_CHECK));
    await outlets.work({ ...configured, task, tree, model, publisher });
  });
}

async function verifyPullRequest(context: RunContext, resumed: Task | undefined, { work }: Outlets): Promise<void> {
  const { job, client, settings, signal } = context;
  const change = await pullRequestChange(client, job.trigger.issue.number);
  const { branch, commit } = resumed?.base ?? {};
  const base = branch ? (await openRepository(context)).sourceOf(branch, commit) : change.base;
  await withTree(base, signal, async (tree) => work(await verification(change, tree, settings, signal)));
}

async function taskFor(context: RunContext, tree: BaseTree, asked: Pick<Task, 'goal'> & Partial<Task>): Promise<Task> {
  const { job, database, client } = context;
  const { parentRun } = await job.history();
  const parent = parentRun === null ? null : replay(await databaseStore(database, parentRun).read());
  return newTask({
    ...asked,
    ...(parent && inheritance(parent)),
    issue: await issueFor(context, parent?.started.task.issue),
    base: tree.base,
    conventions: asked.goal === 'reproduce' ? undefined : await readConventions(client, tree),
  });
}

/** A request on a pull request approves nothing new on its issue, so that stays as the last run knew it. */
async function issueFor({ job, client, pull, model }: RunContext, known: Issue | undefined): Promise<Issue> {
  const options = { withImages: model?.takesImages ?? false };
  if (!pull) return readDiscussion(client, job.trigger, options);
  // Where that run has been deleted, the pull request's own text is what the maintainer has seen.
  return known ?? { number: pull.issueNumber, title: pull.title, body: visibleText(pull.body), comments: [] };
}
