import { afterEach, describe, expect, it } from '@jest/globals';
import { cleanUp, startTrial } from './trial.js';

afterEach(cleanUp);

async function start() {
  const trial = await startTrial();
  return { ...trial, issue: await trial.repo.openIssue({ title: 'Bug', body: null }) };
}

describe('an issue', () => {
  it('is read as it stands now, until it is deleted', async () => {
    const { issue, call } = await start();
    expect((await call('GET issues/1')).body).toMatchObject({ body: null, state: 'open', user: { login: 'reporter' } });
    await issue.addLabel('bug');
    issue.edit({ body: 'B' });
    await issue.close();
    expect((await call('GET issues/1')).body).toMatchObject({ body: 'B', state: 'closed', labels: [{ name: 'bug' }] });
    issue.delete();
    expect((await call('GET issues/1')).status).toBe(410);
    expect((await call('GET issues/2')).status).toBe(404);
  });

  it('gives 30 comments a page, and at most 100', async () => {
    const { issue, call } = await start();
    for (let n = 1; n <= 130; n++) await issue.comment(`${n}`, { silently: true });
    const first = await call('GET issues/1/comments');
    expect(first.body).toHaveLength(30);
    expect(first.headers.get('link')).toMatch(/comments\?page=2>; rel="next", <.*page=5>; rel="last"$/);
    expect((await call('GET issues/1/comments?per_page=500')).body).toHaveLength(100);
    const last = await call('GET issues/1/comments?per_page=100&page=2');
    expect(last.body[0].body).toBe('101');
    expect(last.headers.get('link')).not.toContain('next');
  });

  it('shows the comment of a deleted account with no user', async () => {
    const { issue, call } = await start();
    await issue.comment('Me too', { by: null });
    expect((await call('GET issues/1/comments')).body).toMatchObject([{ body: 'Me too', user: null }]);
  });

  it("keeps the App's comment and its edits, until someone deletes it", async () => {
    const { issue, call } = await start();
    const { id } = (await call('POST issues/1/comments', { body: 'Working' })).body;
    await call(`PATCH issues/comments/${id}`, { body: 'Done' });
    expect(issue.comments()).toMatchObject([
      { id, author: 'patchpilot[bot]', body: 'Done', edits: 1, earlierBodies: ['Working'] },
    ]);
    issue.deleteComment(id);
    expect((await call(`PATCH issues/comments/${id}`, { body: 'Again' })).status).toBe(404);
  });

  it.each([
    ['of 262,144 bytes', 201, '🐛'.repeat(65_536)],
    ['one byte longer', 422, `${'🐛'.repeat(65_536)}.`],
    ['that is blank', 422, ' \n'],
  ])('answers a comment %s with %d', async (_, status, body) => {
    const { call } = await start();
    expect((await call('POST issues/1/comments', { body })).status).toBe(status);
  });
});

describe('a fault', () => {
  it('hits only matching requests, as often as asked', async () => {
    const { github, issue, call } = await start();
    github.fail({ method: 'POST', path: /comments$/, status: 403, headers: { 'retry-after': '2' }, times: 2 });
    await call('GET issues/1/comments');
    expect((await call('POST issues/1/comments', { body: '1' })).headers.get('retry-after')).toBe('2');
    await call('POST issues/1/comments', { body: '2' });
    await call('POST issues/1/comments', { body: '3' });
    expect(github.requests.map(({ status }) => status)).toEqual([200, 403, 403, 201]);
    expect(issue.comments()).toMatchObject([{ body: '3' }]);
  });

  it('can lose the reply of a request that took effect', async () => {
    const { github, issue, call, token } = await start();
    github.fail({ path: /comments$/, status: 502, afterActing: true });
    await call('POST issues/1/comments', { body: 'Landed' });
    expect(issue.comments()).toMatchObject([{ body: 'Landed' }]);
    expect(github.requests).toMatchObject([
      { method: 'POST', path: '/repos/acme/widgets/issues/1/comments', status: 502, token },
    ]);
  });

  it('can last until it is lifted', async () => {
    const { github, call } = await start();
    const lift = github.fail({ path: /./, status: 500, body: { message: 'Down' }, times: Number.POSITIVE_INFINITY });
    await call('GET issues/1');
    expect((await call('GET issues/1')).body).toEqual({ message: 'Down' });
    lift();
    expect((await call('GET issues/1')).status).toBe(200);
  });
});
