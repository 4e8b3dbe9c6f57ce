import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { startSetupPage } from '../../src/app/setup-page.js';
import { whenTestEnds } from '../support/cleanup.js';
import { startGitHub } from '../support/github/index.js';
import { folderOf } from '../support/trees.js';

it('registers the App on the Enterprise Server that GITHUB_API_URL names', async () => {
  const github = await startGitHub({ enterprise: true });
  whenTestEnds(github.stop);
  const body = { id: 7, pem: 'key', webhook_secret: 'secret', html_url: `${github.webUrl}/github-apps/patchpilot` };
  github.fail({ path: /^\/app-manifests\/abc\/conversions$/, status: 201, body });
  const folder = await folderOf({});
  const server = await startSetupPage({ GITHUB_API_URL: github.url, HOST: '127.0.0.1', PORT: '0' }, folder, () => {});
  whenTestEnds(() => server.stop());
  const page = `http://127.0.0.1:${server.port}/probot`;

  expect(await (await fetch(page)).text()).toContain(`action="${github.webUrl}/settings/apps/new"`);
  await fetch(`${page}/setup?code=abc`, { redirect: 'manual' });
  expect(await readFile(join(folder, '.env'), 'utf8')).toContain('APP_ID=7');
});
