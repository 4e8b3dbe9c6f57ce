import { createRequire } from 'node:module';
import type * as GraphQL from 'graphql';
import { z } from 'zod';
import { allows, requireToken, visibleRepo } from './auth.js';
import { addReaction } from './changes.js';
import { ok, parseBody, type Reply, type Request } from './http.js';
import { nodeId } from './json/accounts.js';
import { currentLine } from './json/reviews.js';
import { type Level, type Pull, pullsOf, type Repo, type Token, type World } from './state.js';

const REST_NAMES = {
  THUMBS_UP: '+1',
  THUMBS_DOWN: '-1',
  LAUGH: 'laugh',
  HOORAY: 'hooray',
  CONFUSED: 'confused',
  HEART: 'heart',
  ROCKET: 'rocket',
  EYES: 'eyes',
};

/** The part of GitHub's schema that is served, under GitHub's names. A query that asks for more is refused. */
const SCHEMA = `
  scalar BigInt
  type Query { repository(owner: String!, name: String!): Repository }
  type Repository { pullRequest(number: Int!): PullRequest }
  type PullRequest { reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection! }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type PullRequestReviewThreadConnection { pageInfo: PageInfo!, nodes: [PullRequestReviewThread] }
  type PullRequestReviewThread {
    id: ID!, isResolved: Boolean!, isOutdated: Boolean!
    comments(first: Int, after: String): PullRequestReviewCommentConnection!
  }
  type PullRequestReviewCommentConnection { pageInfo: PageInfo!, nodes: [PullRequestReviewComment] }
  type PullRequestReviewComment { id: ID!, fullDatabaseId: BigInt }

  type Mutation { addReaction(input: AddReactionInput!): AddReactionPayload }
  input AddReactionInput { subjectId: ID!, content: ReactionContent!, clientMutationId: String }
  enum ReactionContent { ${Object.keys(REST_NAMES).join(' ')} }
  type AddReactionPayload { clientMutationId: String, reaction: Reaction }
  type Reaction { id: ID!, content: ReactionContent! }
`;

const Query = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).optional() });

interface Page {
  readonly first?: number;
  readonly after?: string | null;
}

class TypedError extends Error {
  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

/** Errors come inside a 200, each with a `type` unless the query itself is wrong. */
export function answerGraphql(world: World, request: Request): Reply {
  const token = requireToken(world, request);
  const { query: source, variables: variableValues } = parseBody(request, Query);
  // Loaded here, because most tests send no query.
  const { buildSchema, graphqlSync }: typeof GraphQL = createRequire(import.meta.url)('graphql');
  const { data, errors } = graphqlSync({
    schema: buildSchema(SCHEMA),
    source,
    variableValues,
    rootValue: root(world, token),
  });
  const typeOf = (error: unknown) => (error instanceof TypedError ? error.type : undefined);
  return ok({ data, errors: errors?.map((error) => ({ type: typeOf(error.originalError), ...error.toJSON() })) });
}

function root(world: World, token: Token) {
  const find = (owner: string, repo: string) => visibleRepo(world, token, { owner, repo });
  return {
    repository({ owner, name }: { owner: string; name: string }) {
      const repo = find(owner, name) ?? unresolved(`a Repository with the name '${owner}/${name}'`);
      return {
        pullRequest({ number }: { number: number }) {
          requirePullAccess(token, 'read');
          const pull = pullsOf(repo).find((candidate) => candidate.number === number);
          return pullNode(repo, pull ?? unresolved(`a PullRequest with the number of ${number}`));
        },
      };
    },

    /** Only for reviews: everything else takes its reactions through REST. */
    addReaction({ input: { subjectId, content } }: { input: { subjectId: string; content: keyof typeof REST_NAMES } }) {
      for (const repo of world.repos.filter(({ owner, name }) => find(owner, name))) {
        const review = pullsOf(repo)
          .flatMap(({ pull }) => pull.reviews)
          .find(({ id }) => nodeId('PRR', id) === subjectId);
        if (!review) continue;
        requirePullAccess(token, 'write');
        const { reaction } = addReaction(repo, review, world.app.botLogin, REST_NAMES[content]);
        return { reaction: { id: nodeId('REA', reaction.id), content } };
      }
      return unresolved(`a node with the global id of '${subjectId}'`);
    },
  };
}

function pullNode(repo: Repo, pull: Pull) {
  return {
    reviewThreads: (page: Page) =>
      connection(pull.pull.reviewThreads, page, (thread) => ({
        id: nodeId('PRRT', thread.id),
        isResolved: thread.isResolved,
        isOutdated: () => currentLine(repo, pull, thread) === null,
        // A BigInt travels as a string.
        comments: (inner: Page) =>
          connection(thread.comments, inner, ({ id }) => ({ id: nodeId('PRRC', id), fullDatabaseId: String(id) })),
      })),
  };
}

function connection<T>(items: readonly T[], { first, after }: Page, toNode: (item: T) => object) {
  if (first === undefined) throw new TypedError('MISSING_PAGINATION_BOUNDARIES', 'You must provide a `first` value.');
  if (first > 100) throw new TypedError('EXCESSIVE_PAGINATION', 'A connection gives at most 100 records.');
  const start = after ? Number(atob(after)) : 0;
  const nodes = items.slice(start, start + first).map(toNode);
  const end = start + nodes.length;
  return { nodes, pageInfo: { hasNextPage: end < items.length, endCursor: end > start ? btoa(String(end)) : null } };
}

function requirePullAccess({ permissions }: Token, level: Level): void {
  if (!allows(permissions, 'pull_requests', level))
    throw new TypedError('FORBIDDEN', 'Resource not accessible by integration');
}

function unresolved(what: string): never {
  throw new TypedError('NOT_FOUND', `Could not resolve to ${what}.`);
}
