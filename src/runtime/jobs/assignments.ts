import { baseOfOpenPullRequest, planBranch } from '../../adapters/github/branches.js';
import { readDiscussion } from '../../adapters/github/discussion.js';
import { githubPublisher } from '../../adapters/github/publisher.js';
import { revisionPublisher } from '../../adapters/github/revision-publisher.js';
import { inheritance } from '../../core/findings.js';
import type { BaseTree } from '../../core/ports/source.js';
import { type Issue, newTask, type Task } from '../../core/task.js';
import { visibleText } from '../../core/visible-text.js';
import type { Work } from '../../engine/run.js';
import { NOTHING_TO_REVISE, revisedNotice, takenOverNotice } from '../../report/notices.js';
import { readConventions } from '../github/conventions.js';
import { equippedToMigrate } from '../migration/migration.js';
import { pullRequestChange, withTree } from '../runs/changes.js';
import { verification } from '../runs/verify-patch.js';
import { openRepository, withBase } from './bases.js';
import { parentOf, type RunContext } from './job-context.js';
import { asAsked, inheritedTerms } from './migration-job.js';
import { readRevision } from './revision-request.js';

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

async function workOnIssue(context: RunContext, resumed: Task | undefined, { work, decline }: Outlets): Promise<void> {
  const { job, client, model, pull, log } = context;
  const issueNumber = pull?.issueNumber ?? job.trigger.issue.number;
  const wanted = resumed
    ? { ...resumed.base, wasTip: true }
    : { branch: pull?.baseBranch ?? (await baseOfOpenPullRequest(client, issueNumber)) };
  await withBase(context, wanted, async (tree, configured) => {
    const task = resumed ?? (await taskOnIssue(context, tree, issueNumber));
    if (typeof task === 'string') return decline(task);
    const publisher = githubPublisher(client, issueNumber, tree, (err) =>
      log.warn({ err }, 'The check was not posted.'),
    );
    const usual = { ...configured, task, tree, model, publisher };
    await work(task.goal === 'migrate' ? equippedToMigrate(usual, context.settings) : usual);
  });
}

/** Or a notice, if a new fix would undo what people have committed or asked for on the open pull request. */
async function taskOnIssue(context: RunContext, tree: BaseTree, issueNumber: number): Promise<Task | string> {
  const { kind, hint: words } = context.job.trigger;
  const hint = visibleText(words ?? '').trim() || null;
  if (kind === 'reproduce') return taskFor(context, tree, { goal: 'reproduce', hint });

  const plan = tree.base.commit ? await planBranch(context.client, issueNumber, tree.base.commit) : null;
  if (plan?.pullRequest && plan.isTakenOver) return takenOverNotice(plan.pullRequest.number);
  const task = await asAsked(context, tree, await taskFor(context, tree, { goal: 'fix', hint }));
  const { earlierFix } = task;
  if (!plan?.pullRequest || !earlierFix?.candidate.amendment) return task;
  const wantsAnother =
    hint !== null || task.goal === 'migrate' || (earlierFix.wasPublished && earlierFix.tree === tree.base.tree);
  return wantsAnother ? revisedNotice(plan.pullRequest.number) : { ...task, keepsEarlierFix: true };
}

async function revisePullRequest(context: RunContext, resumed: Task | undefined, outlets: Outlets): Promise<void> {
  const { client, model, pull, log, signal } = context;
  if (!pull) return;
  const request = resumed?.revision ?? (await readRevision(context, pull));
  if (!request) return outlets.decline(NOTHING_TO_REVISE);
  const change = await pullRequestChange(client, pull.number, pull.head);
  const wanted = resumed?.base ?? { branch: pull.baseBranch, commit: change.baseCommit };
  await withBase(context, wanted, async (tree, configured) => {
    const { number, url, title, branch } = pull;
    const revision = resumed?.revision ?? {
      ...request,
      pullRequest: { number, url, title, branch, head: change.commit },
      patch: await change.patchOn(tree, signal),
    };
    const task =
      resumed ?? (await taskFor(context, tree, { goal: 'revise', revision, ...(await inheritedTerms(context, tree)) }));
    const publisher = revisionPublisher(client, revision.pullRequest, tree, (err) =>
      log.warn({ err }, 'GitHub refused part of the revision.'),
    );
    const settings = { ...configured.settings, testCommand: task.givenCheck ?? configured.settings.testCommand };
    await outlets.work({ ...configured, settings, task, tree, model, publisher });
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
  const { job, client } = context;
  const parent = await parentOf(context, await job.history());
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
