import { beforeAll, expect, it } from '@jest/globals';
import { type RepositoryClient, repositoryClient } from '../../../src/adapters/github/client.js';
import { readConventions } from '../../../src/runtime/github/conventions.js';
import { referenceTo } from '../../adapters/github/connect.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { type GitHub, type Repository, startGitHub } from '../../support/github/index.js';
import { type TestFile, treeOf } from '../../support/trees.js';

let github: GitHub;
let repo: Repository;
let client: RepositoryClient;

beforeAll(async () => {
  github = await startGitHub();
  whenFileEnds(github.stop);
  repo = await github.createRepository({ files: { a: 'a' } });
  const app = { appId: github.app.id, privateKey: github.app.privateKey, apiUrl: github.url };
  client = repositoryClient(app, referenceTo(repo), new AbortController().signal);
});

async function conventionsOf(files: Record<string, TestFile>, commit: string | null = null) {
  const tree = await treeOf(files);
  return readConventions(client, Object.assign(tree, { base: { ...tree.base, commit } }));
}

it.each<[Record<string, TestFile>, string | null]>([
  [{ 'PULL_REQUEST_TEMPLATE.md': 'no', '.github/Pull_Request_Template.MD': '\ufeffyes\r\n' }, 'yes\n'],
  [{ 'docs/pull_request_template.md': 'no', PULL_REQUEST_TEMPLATE: 'yes' }, 'yes'],
  [{ 'docs/pull_request_template.txt': 'yes', '.github/PULL_REQUEST_TEMPLATE/bug.md': 'no' }, 'yes'],
  [{ '.github/PULL_REQUEST_TEMPLATE/any.md': 'yes' }, 'yes'],
  [{ 'PULL_REQUEST_TEMPLATE/a-feature.md': 'no', 'PULL_REQUEST_TEMPLATE/bug_fix.md': 'yes' }, 'yes'],
  [{ 'PULL_REQUEST_TEMPLATE/feature.md': 'no', 'PULL_REQUEST_TEMPLATE/release.md': 'no' }, null],
  [
    { 'pull_request_template.md': { mode: '120000', content: '../outside.md' }, 'a/pull_request_template.md': 'no' },
    null,
  ],
])('finds the template among %j', async (files, template) => {
  expect((await conventionsOf(files)).pullRequestTemplate).toBe(template);
});

it("lists people's commits up to the base, newest first", async () => {
  await repo.commit('main', { b: 'b' }, { message: 'Add b' });
  const parent = await repo.commit('main', { c: 'c' }, { message: 'Update c', by: 'updater[bot]' });
  const identity = ['-c', 'user.name=Ann', '-c', 'user.email=ann@x.example'];
  const merge = await repo.git(
    ...identity,
    'commit-tree',
    '-p',
    parent,
    '-p',
    `${parent}~`,
    '-m',
    'Join',
    'main^{tree}',
  );
  await repo.commit('main', { d: 'd' }, { message: 'Add d' });

  const { commitMessages } = await conventionsOf({ a: 'a' }, merge.trim());

  expect(commitMessages.map((message) => message.trim())).toEqual(['Add b', 'Initial commit']);
});

it('does without the commits if GitHub refuses them', async () => {
  github.fail({ path: /\/commits$/, status: 403 });

  expect(await conventionsOf({ 'pull_request_template.md': 'yes' }, 'main')).toEqual({
    pullRequestTemplate: 'yes',
    commitMessages: [],
  });
});
