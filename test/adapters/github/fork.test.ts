import { expect, it } from '@jest/globals';
import { cloneSource } from '../../../src/adapters/git/clone.js';
import { placeToPush } from '../../../src/adapters/github/fork.js';
import { githubPublisher } from '../../../src/adapters/github/publisher.js';
import { userClient } from '../../../src/adapters/github/user-client.js';
import type { VerifiedPatch } from '../../../src/core/verdict.js';
import { patchOf, treeFrom } from '../../support/trees.js';
import { connect } from './connect.js';

async function publishingAs(login: string) {
  const { github, repo, client } = await connect({});
  const { signal } = client;
  const tree = await treeFrom(cloneSource({ url: repo.cloneUrl, ref: 'refs/heads/main', token: repo.issueToken() }));
  const user = userClient({ apiUrl: github.url, token: github.tokenOf(login) }, client.at, signal);
  const unexpected = (what?: unknown): never => {
    throw new Error(`This was not to be called: ${what}`);
  };
  async function publish(content: string) {
    const patch = (await patchOf(tree, { 'a.txt': content })) as VerifiedPatch;
    const proposal = {
      patch,
      title: 'Fix',
      body: () => 'Why',
      commitMessage: 'Fix',
      isDraft: false,
      check: unexpected,
    };
    return githubPublisher(await placeToPush(user), 7, tree, unexpected)(proposal, signal);
  }
  return { github, repo, publish };
}

it('waits for a new fork, and later updates the pull request that came from it', async () => {
  const { github, repo, publish } = await publishingAs('reporter');
  github.fail({ path: /^\/repos\/reporter\/.*heads\/main$/, status: 409 });

  expect(await publish('first\n')).toMatchObject({ kind: 'pull_request', number: 1, wasOpen: false });
  expect(await publish('second\n')).toMatchObject({ kind: 'pull_request', number: 1, wasOpen: true });
  expect(await repo.git('show', 'refs/pull/1/head:a.txt')).toBe('second\n');
});

it('never overwrites a commit that the user made by hand, though it bears the same login', async () => {
  const { repo, publish } = await publishingAs('maintainer');
  await publish('first\n');
  const message = await repo.git('log', '-1', '--format=%B', 'patchpilot/issue-7');
  await repo.commit('patchpilot/issue-7', { 'a.txt': 'by hand\n' }, { by: 'maintainer', message });

  expect(await publish('second\n')).toMatchObject({ kind: 'withheld' });
  expect(await repo.git('show', 'patchpilot/issue-7:a.txt')).toBe('by hand\n');
});
