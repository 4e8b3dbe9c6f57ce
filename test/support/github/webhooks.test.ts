import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, describe, expect, it } from '@jest/globals';
import { pino } from 'pino';
import { createNodeMiddleware, Probot } from 'probot';
import { cleanUp, onCleanUp, startTrial } from './trial.js';

afterEach(cleanUp);

/** The receiver is Probot itself, so every event in `received` had a valid signature. */
async function start(handle: () => Promise<void> = async () => {}) {
  const trial = await startTrial();
  const { id: appId, privateKey, webhookSecret: secret } = trial.github.app;
  const probot = new Probot({ appId, privateKey, secret, baseUrl: trial.github.url, log: pino({ level: 'silent' }) });
  const received: { id: string; name: string; payload: unknown }[] = [];
  const listen = (app: Probot) =>
    app.onAny(async ({ id, name, payload }) => {
      await handle();
      received.push({ id, name, payload });
    });
  const server = createServer(await createNodeMiddleware(listen, { probot })).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stopApp = () => new Promise((resolve) => server.close(resolve));
  onCleanUp(stopApp);
  trial.github.deliverTo(`http://127.0.0.1:${(server.address() as AddressInfo).port}/api/github/webhooks`);
  return { ...trial, received, stopApp };
}

describe('webhooks', () => {
  it('tell of a label, with its sender, issue, repository and installation', async () => {
    const { repo, received } = await start();
    const issue = await repo.openIssue({ title: 'Größe 🐛', body: null });
    const { guid, status } = await issue.addLabel('patchpilot', { by: 'helper[bot]' });

    expect(status).toBe(200);
    expect(received.at(-1)).toMatchObject({
      id: guid,
      name: 'issues',
      payload: {
        action: 'labeled',
        label: { name: 'patchpilot' },
        issue: { number: 1, title: 'Größe 🐛', body: null, updated_at: expect.stringMatching(/:\d\dZ$/) },
        sender: { login: 'helper[bot]', type: 'Bot' },
        repository: { clone_url: repo.cloneUrl, default_branch: 'main' },
        installation: { id: repo.installationId },
      },
    });
    await expect(issue.addLabel('PatchPilot')).rejects.toThrow('already has the label');
  });

  it('for an issue opened with labels are all under way at once', async () => {
    const waiting: (() => void)[] = [];
    const untilThreeWait = () =>
      new Promise<void>((resolve) => {
        if (waiting.push(resolve) === 3) for (const release of waiting) release();
      });
    const { repo } = await start(untilThreeWait);
    const issue = await repo.openIssue({ title: 'Bug', labels: ['bug', 'patchpilot'] });
    expect(issue.deliveries).toMatchObject([
      { status: 200, payload: { action: 'opened' } },
      { status: 200, payload: { label: { name: 'bug' }, sender: { login: 'reporter' } } },
      { status: 200, payload: { label: { name: 'patchpilot' } } },
    ]);
  });

  it("bring the App's own comment back to it, before the stand-in stops", async () => {
    const { github, repo, call, received } = await start(() => new Promise((resolve) => setTimeout(resolve, 100)));
    await repo.openPullRequest({ title: 'Fix', files: { x: '1' } });
    await call('POST issues/1/comments', { body: '/patchpilot retry' });
    await github.stop();
    expect(received.filter(({ name }) => name !== 'pull_request')).toMatchObject([
      {
        name: 'issue_comment',
        payload: {
          action: 'created',
          comment: { body: '/patchpilot retry' },
          issue: { pull_request: {} },
          sender: { login: github.app.botLogin, type: 'Bot' },
        },
      },
    ]);
  });

  it('can be held back, then repeated with the same guid and the text of the moment', async () => {
    const { repo, received } = await start();
    const issue = await repo.openIssue({ title: 'Bug', body: 'A' });
    const delivery = await issue.comment('Late', { silently: true });
    issue.edit({ body: 'B' });
    await (await delivery.redeliver()).redeliver();
    const late = { id: delivery.guid, payload: { issue: { body: 'A' } } };
    expect(received.filter(({ name }) => name === 'issue_comment')).toMatchObject([late, late]);
  });

  it('report the status of an App that fails, and none for one that is down', async () => {
    const { github, stopApp } = await start(() => Promise.reject(new Error('Broken')));
    expect(await github.deliver('ping', {}, { guid: 'd-1' })).toMatchObject({ guid: 'd-1', status: 500 });
    await stopApp();
    expect((await github.deliver('ping', {})).status).toBeNull();
  });
});
