import type { ProbotOctokit } from 'probot';
import { type CommandName, findCommand } from '../../core/commands.js';
import type { ReviewThread, Revision } from '../../core/revision.js';
import type { Trigger } from '../../core/trigger.js';
import { visibleText } from '../../core/visible-text.js';
import type { RepositoryClient } from './client.js';
import { markerFor } from './issue-thread.js';
import { nullOn } from './retries.js';

/** Only GraphQL knows which threads are resolved. */
const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`;

interface ThreadPage {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: { isResolved: boolean; comments: { nodes: { fullDatabaseId: string }[] } }[];
}

/** The reviews of one pull request. */
export interface Reviews {
  /** The first command in a review's threads, and the comment that holds it. */
  commandIn(reviewId: number): Promise<{ name: CommandName; comment: number } | null>;
  /**
   * The unresolved threads that await an answer, as they stood at the trigger. `/patchpilot revise` stands for all of
   * them; a review, for those that its author has written in.
   */
  openThreads(trigger: Trigger): Promise<ReviewThread[]>;
  /** What people wrote at the top of their other reviews, up to the trigger. */
  summaries(trigger: Trigger): Promise<Revision['discussion']>;
  /** Safe to repeat. A thread that has been deleted gets no reply. */
  reply(thread: ReviewThread, text: string): Promise<void>;
}

export function githubReviews(client: RepositoryClient, number: number): Reviews {
  const { at, call } = client;
  const pull = { ...at, pull_number: number };
  const listComments = (octokit: ProbotOctokit) =>
    octokit.paginate(octokit.rest.pulls.listReviewComments, { ...pull, per_page: 100 });

  async function resolvedThreads(after: string | null = null): Promise<string[]> {
    const { repository } = await call('read the review threads', ({ graphql }) =>
      graphql<{ repository: { pullRequest: { reviewThreads: ThreadPage } } }>(THREADS, { ...at, number, after }),
    );
    const { nodes, pageInfo } = repository.pullRequest.reviewThreads;
    const ids = nodes.flatMap(({ isResolved, comments }) => (isResolved ? comments.nodes : []));
    const rest = pageInfo.hasNextPage ? await resolvedThreads(pageInfo.endCursor) : [];
    return [...ids.map(({ fullDatabaseId }) => String(fullDatabaseId)), ...rest];
  }

  return {
    async commandIn(reviewId) {
      const comments = await call('read the review', (octokit) =>
        octokit
          .paginate(octokit.rest.pulls.listCommentsForReview, { ...pull, review_id: reviewId, per_page: 100 })
          .catch(nullOn(404)),
      );
      const commands = (comments ?? []).flatMap(({ id, body }) => {
        const name = findCommand(body)?.name;
        return name ? { name, comment: id } : [];
      });
      return commands.find(({ name }) => name === 'revise') ?? commands[0] ?? null;
    },

    async openThreads({ at: askedAt, review, sender, hint }) {
      const all = await call('read the review comments', listComments);
      if (all.length === 0) return [];
      const [bot, resolved] = [await client.botLogin(), await resolvedThreads()];
      type Comment = (typeof all)[number];
      const isOfThisReview = (comment: Comment) => comment.pull_request_review_id === review?.id;
      const isOurs = (comment: Comment) => comment.user?.login === bot;
      const isApproved = (comment: Comment) =>
        isOurs(comment) || isOfThisReview(comment) || Date.parse(comment.updated_at) <= Date.parse(askedAt);

      const wantsAll = !review || findCommand(hint ?? '')?.name === 'revise';

      return all.flatMap(({ id, in_reply_to_id: parent, path, diff_hunk: hunk }) => {
        if (parent || resolved.includes(String(id))) return [];
        const comments = all.filter((c) => (c.in_reply_to_id ?? c.id) === id && isApproved(c));
        const lastComment = comments.findLast((comment) => !isOurs(comment))?.id;
        if (lastComment === undefined || !(wantsAll || comments.some(({ user }) => user?.login === sender))) return [];
        const isAnswered = comments.some((c) => isOurs(c) && c.body.startsWith(answerMarker(lastComment)));
        return isAnswered ? [] : { id, path, hunk, comments: comments.map(remarkOf), lastComment };
      });
    },

    async summaries({ at: askedAt, review }) {
      const all = await call('read the reviews', (octokit) =>
        octokit.paginate(octokit.rest.pulls.listReviews, { ...pull, per_page: 100 }),
      );
      return all
        .filter(({ id, body, user }) => id !== review?.id && body && user?.type !== 'Bot')
        .filter(({ submitted_at }) => submitted_at && Date.parse(submitted_at) <= Date.parse(askedAt))
        .map(remarkOf);
    },

    async reply({ id, lastComment }, text) {
      const [marker, bot] = [answerMarker(lastComment), await client.botLogin()];
      await call('answer a review thread', async (octokit) => {
        const isPosted = (await listComments(octokit)).some(
          ({ user, body }) => user?.login === bot && body.startsWith(marker),
        );
        if (isPosted) return;
        const reply = { ...pull, comment_id: id, body: `${marker}\n${text}` };
        await octokit.rest.pulls.createReplyForReviewComment(reply).catch(nullOn(404));
      });
    },
  };
}

/** It names what it answers, since a person may write more while the bot is at work. */
const answerMarker = (comment: number) => markerFor(`answer-to-${comment}`);

function remarkOf({ user, body }: { user: { login: string } | null; body: string }) {
  return { author: user?.login ?? 'an unknown user', body: visibleText(body).trim() };
}
