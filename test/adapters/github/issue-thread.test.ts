import { describe, expect, it } from '@jest/globals';
import { githubIssueThread } from '../../../src/adapters/github/issue-thread.js';
import { connect } from './connect.js';

async function openThread() {
  const { github, repo, client } = await connect();
  const issue = await repo.openIssue({ title: 'Broken' });
  /** Each knows nothing of the one before, as after a restart. */
  const thread = () => githubIssueThread(client, issue.number);
  const texts = () => issue.comments().map(({ body }) => body.replace(/^<!--.*-->\n/, ''));
  return { github, repo, issue, thread, texts };
}

it('lets only those trigger who may write, whatever their role is called', async () => {
  const { repo, thread } = await openThread();
  const roles = ['admin', 'maintain', 'write', 'triage', 'read', 'none'] as const;
  for (const role of roles) repo.setRole(role, role, 'custom');

  const allowed = [];
  for (const sender of [...roles, 'unknown']) if (await thread().mayWrite(sender)) allowed.push(sender);

  expect(allowed).toEqual(['admin', 'maintain', 'write']);
});

describe('a comment under a key', () => {
  it('is found on the second page, and edited', async () => {
    const { issue, thread, texts } = await openThread();
    for (let number = 1; number <= 130; number++) {
      await (number === 121 ? thread().upsertComment('status', 'Working') : issue.comment('Me too'));
    }

    await thread().upsertComment('status', 'Done');

    expect(texts()).toHaveLength(130);
    expect(texts()[120]).toBe('Done');
  });

  it('is not written again while its text is the same', async () => {
    const { issue, thread } = await openThread();
    await thread().upsertComment('status', 'Working');
    await thread().upsertComment('status', 'Working');

    expect(issue.comments()).toMatchObject([{ edits: 0 }]);
  });

  it('is posted once if GitHub stores it and answers 502', async () => {
    const { github, thread, texts } = await openThread();
    github.fail({ method: 'POST', path: /\/comments$/, status: 502, afterActing: true });

    await thread().upsertComment('status', 'Working');

    expect(texts()).toEqual(['Working']);
  });

  it("is never a person's comment that carries its marker", async () => {
    const { issue, thread, texts } = await openThread();
    await issue.comment('<!-- patchpilot:status -->\nMine', { by: 'reporter' });

    await thread().upsertComment('status', 'Working');

    expect(texts()).toEqual(['Mine', 'Working']);
  });

  it('is posted anew if someone deleted it', async () => {
    const { issue, thread, texts } = await openThread();
    const ours = thread();
    await ours.upsertComment('status', 'Working');
    issue.deleteComment(issue.comments()[0]?.id ?? 0);

    await ours.upsertComment('status', 'Done');

    expect(texts()).toEqual(['Done']);
  });
});
