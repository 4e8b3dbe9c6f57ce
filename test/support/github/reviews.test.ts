import { afterEach, describe, expect, it } from '@jest/globals';
import type { GitHubOptions } from './index.js';
import { cleanUp, FULL_GRANT, startTrial } from './trial.js';

afterEach(cleanUp);

const THREADS = `query ($after: String) { repository(owner: "acme", name: "widgets") { pullRequest(number: 1) {
  reviewThreads(first: 1, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved isOutdated comments(first: 1) { nodes { fullDatabaseId } } }
  } } } }`;
const REACT = 'mutation ($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { clientMutationId } }';

async function startReviewed(options?: GitHubOptions) {
  const trial = await startTrial(options);
  const pull = await trial.repo.openPullRequest({ title: 'Fix', files: { x: 'one\ntwo\n' }, by: 'ada' });
  const comments = [1, 2].map((line) => ({ path: 'x', line, body: `About ${line}` }));
  const review = await pull.review({ state: 'changes_requested', comments });
  const ask = async (query: string, variables?: object) =>
    (await trial.call('POST /graphql', { query, variables })).body;
  return { ...trial, pull, review, ask };
}

describe('a review', () => {
  it('takes replies only at the top of a thread, and announces each as an empty review', async () => {
    const { github, pull, call } = await startReviewed();
    const reply = (id?: number) => call(`POST pulls/1/comments/${id}/replies`, { body: 'Done' });
    const top = pull.threads()[0]?.comments[0]?.id;

    const { body } = await reply(top);
    await github.deliveriesSettled();

    expect(body.in_reply_to_id).toBe(top);
    expect((await reply(body.id)).status).toBe(404);
    expect(pull.threads().map(({ comments }) => comments.length)).toEqual([2, 1]);
    expect(github.deliveries.at(-1)).toMatchObject({
      event: 'pull_request_review',
      payload: { review: { state: 'commented', body: null }, sender: { type: 'Bot' } },
    });
  });

  it('shows in GraphQL, page by page, which threads are resolved and which a push has outdated', async () => {
    const { pull, ask } = await startReviewed();
    pull.threads()[0]?.resolve();
    await pull.push({ x: 'zero\none\n2\n' });
    const page = async (after?: string) => (await ask(THREADS, { after })).data.repository.pullRequest.reviewThreads;

    const first = await page();
    const second = await page(first.pageInfo.endCursor);

    const fullDatabaseId = String(pull.threads()[0]?.comments[0]?.id);
    expect(first.nodes).toEqual([{ isResolved: true, isOutdated: false, comments: { nodes: [{ fullDatabaseId }] } }]);
    expect(second).toMatchObject({
      pageInfo: { hasNextPage: false },
      nodes: [{ isResolved: false, isOutdated: true }],
    });
  });

  it.each([
    ['write', ['eyes'], undefined],
    ['read', [], 'FORBIDDEN'],
  ] as const)('with %s access gets the reactions %j', async (level, reactions, error) => {
    const { review, call, ask } = await startReviewed({ permissions: { ...FULL_GRANT, pull_requests: level } });
    const id = (await call(`GET pulls/1/reviews/${review.id}`)).body.node_id;

    expect((await ask(REACT, { id })).errors?.[0].type).toBe(error);
    expect(review.reactions()).toEqual(reactions);
  });
});

it('keeps one reaction of a kind, and answers 200 to a repeat', async () => {
  const { repo, call } = await startTrial();
  const issue = await repo.openIssue({ title: 'Bug' });
  await issue.comment('Hello');
  const react = async () =>
    (await call(`POST issues/comments/${issue.comments()[0]?.id}/reactions`, { content: 'eyes' })).status;

  expect([await react(), await react()]).toEqual([201, 200]);
  expect([issue.comments()[0]?.reactions(), issue.reactions()]).toEqual([['eyes'], []]);
});

it('merges a pull request into a base that has moved, and tells a merge from a mere closing', async () => {
  const { repo, pull } = await startReviewed();
  await repo.commit('main', { y: 'y\n' });
  const closed = (merged: boolean) => ({
    event: 'pull_request',
    payload: { action: 'closed', pull_request: { merged } },
  });

  expect(await pull.close()).toMatchObject(closed(false));
  await pull.reopen();
  expect(await pull.merge()).toMatchObject(closed(true));
  expect(await repo.git('show', 'main:x', 'main:y')).toBe('one\ntwo\ny\n');
  expect(pull.commits()).toMatchObject([{ message: 'Fix', author: 'ada' }]);
});
