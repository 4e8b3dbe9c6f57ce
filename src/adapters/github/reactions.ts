import type { RepositoryClient } from './client.js';

export type Reaction = 'eyes' | 'confused';

export type ReactionTarget =
  | { kind: 'issue'; number: number }
  | { kind: 'comment' | 'review_comment'; id: number }
  | { kind: 'review'; nodeId: string };

/** The REST API has no reactions for reviews. */
const ADD_REACTION = `mutation ($subjectId: ID!, $content: ReactionContent!) {
  addReaction(input: { subjectId: $subjectId, content: $content }) { reaction { content } }
}`;

/** Safe to repeat: GitHub keeps one of each reaction for an account. */
export async function react({ at, call }: RepositoryClient, target: ReactionTarget, content: Reaction): Promise<void> {
  await call<unknown>('add a reaction', ({ rest: { reactions }, graphql }) => {
    switch (target.kind) {
      case 'issue':
        return reactions.createForIssue({ ...at, issue_number: target.number, content });
      case 'comment':
        return reactions.createForIssueComment({ ...at, comment_id: target.id, content });
      case 'review_comment':
        return reactions.createForPullRequestReviewComment({ ...at, comment_id: target.id, content });
      case 'review':
        return graphql(ADD_REACTION, { subjectId: target.nodeId, content: content.toUpperCase() });
    }
  });
}
