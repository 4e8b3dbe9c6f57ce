import { createHash } from 'node:crypto';
import { githubIssueThread } from '../../adapters/github/issue-thread.js';
import { type OwnPullRequest, ownPullRequestOf } from '../../adapters/github/own-pull-request.js';
import { type Reaction, type ReactionTarget, react } from '../../adapters/github/reactions.js';
import { isRefusal } from '../../adapters/github/retries.js';
import { githubReviews } from '../../adapters/github/reviews.js';
import { notePullRequest } from '../../adapters/store/pull-requests.js';
import { commandNamed, isCommandName, type Place } from '../../core/commands.js';
import { isOnPullRequest, type Trigger } from '../../core/trigger.js';
import {
  closedNotice,
  helpNotice,
  misplacedNotice,
  NOTHING_TO_STOP,
  notInThreadsNotice,
} from '../../report/notices.js';
import type { ArrivingJob } from '../queue/job.js';
import type { JobContext } from './job-context.js';

type Context = JobContext<ArrivingJob>;

/** Answers at once what needs no run. Returns the issue in whose line the job is to run, if it is to. */
export async function receive(context: Context): Promise<number | null> {
  const { job, client, log } = context;
  const { trigger } = job;
  const { kind, sender, issue } = trigger;
  if (kind === 'ci_failed') return issue.number;
  if (kind === 'unlabelled' || kind === 'closed') return withdraw(context);

  const request = await requestOf(context);
  if (!request) return null;
  // Strangers get no answer, so they cannot make the bot write.
  if (!(await githubIssueThread(client, issue.number).mayWrite(sender))) {
    log.info(`No run: ${sender} has no write access.`);
    return null;
  }
  const pull = await ownPullRequestOf(client, trigger);
  if (kind === 'review' && pull?.state !== 'open') return null;

  const objection = request.objection ?? objectionTo(trigger, pull);
  const answer = objection ?? (await answerWithoutRun(context, pull));
  await acknowledge(context, request.target, objection ? 'confused' : 'eyes');
  if (answer) await say(context, answer);
  if (answer || kind === 'stop') return null;
  // A verdict changes nothing, so it need not wait for the runs on the pull request's issue.
  return kind === 'verify' ? issue.number : (pull?.issueNumber ?? issue.number);
}

/** What the person wrote or did; `null` for a review that asks the bot for nothing. */
async function requestOf({ job, client }: Context): Promise<{ target: ReactionTarget; objection?: string } | null> {
  const { review, commentId: id, issue } = job.trigger;
  if (!review) return { target: id === null ? { kind: 'issue', number: issue.number } : { kind: 'comment', id } };
  if (review.isRequest) return { target: { kind: 'review', nodeId: review.nodeId } };
  const command = await githubReviews(client, issue.number).commandIn(review.id);
  if (!command) return null;
  const target = { kind: 'review_comment', id: command.comment } as const;
  return command.name === 'revise' ? { target } : { target, objection: notInThreadsNotice() };
}

function objectionTo(trigger: Trigger, pull: OwnPullRequest | null): string | null {
  const { kind, hint } = trigger;
  if (!isCommandName(kind)) return null;
  if (kind === 'help' && hint !== null) return helpNotice(hint);
  const place: Place = pull ? 'own_pull_request' : isOnPullRequest(trigger) ? 'pull_request' : 'issue';
  if (!commandNamed(kind).places.includes(place)) return misplacedNotice(kind);
  const needsItOpen = kind === 'retry' || kind === 'revise';
  return pull && pull.state !== 'open' && needsItOpen ? closedNotice(pull.issueNumber) : null;
}

async function answerWithoutRun({ job }: Context, pull: OwnPullRequest | null): Promise<string | null> {
  const { kind, sender, issue } = job.trigger;
  if (kind === 'help') return helpNotice(null);
  if (kind !== 'stop') return null;
  const numbers = pull ? [issue.number, pull.issueNumber] : [issue.number];
  return (await job.cancelEarlier(numbers, `${sender} stopped the run.`)) === 0 ? NOTHING_TO_STOP : null;
}

/** Whoever may remove the label or close the issue may end the work on it. */
async function withdraw({ job, client, database }: Context): Promise<null> {
  const { kind, sender, issue, repository } = job.trigger;
  const closed = isOnPullRequest(job.trigger) ? 'closed the pull request' : 'closed the issue';
  const reason = `${sender} ${kind === 'unlabelled' ? 'removed the label' : closed}.`;
  await job.cancelEarlier([issue.number], reason);
  const pull = await ownPullRequestOf(client, job.trigger);
  if (!pull) return null;
  await job.cancelEarlier([pull.issueNumber], reason);
  await notePullRequest(database, repository.id, pull.number, pull.state);
  return null;
}

async function acknowledge({ client, log }: Context, request: ReactionTarget, reaction: Reaction): Promise<void> {
  await react(client, request, reaction).catch((err) => {
    if (!isRefusal(err)) throw err;
    log.warn({ err }, 'The reaction was not added.');
  });
}

/** The same words are said once a minute at most, which ends any loop with an automation that answers them. */
function say({ job: { trigger }, client }: Context, text: string): Promise<void> {
  const key = `${trigger.at.slice(0, 16)}:${createHash('sha256').update(text).digest('hex').slice(0, 12)}`;
  return githubIssueThread(client, trigger.issue.number).upsertComment(key, text);
}
