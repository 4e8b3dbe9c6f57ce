import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { findingOf } from '../../src/runtime/checks/finding.js';
import type { Check } from '../../src/runtime/checks/index.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { type GitHub, startGitHub } from '../support/github/index.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson } from './command-line.js';
import { SUM } from './sum.js';

const KEY = 'a-key-that-must-stay-here';

let github: GitHub;
let project: string;
beforeAll(async () => {
  [github, project] = await Promise.all([startGitHub(), folderOf(SUM)]);
});
afterAll(() => github.stop());

async function check(env: Environment, folder = project) {
  const { json, ...rest } = await patchpilotJson(folder, ['check'], { env: { GITHUB_API_URL: github.url, ...env } });
  const named: Record<string, Check> = Object.fromEntries(json.checks.map((each: Check) => [each.name, each]));
  return { ...rest, json, named };
}
const appOn = ({ app, url }: GitHub) => ({
  GITHUB_API_URL: url,
  APP_ID: String(app.id),
  PRIVATE_KEY: app.privateKey,
  WEBHOOK_SECRET: app.webhookSecret,
});
const failure = (message: string, remedy: string) => ({
  status: 'failed',
  message: expect.stringContaining(message),
  remedy: expect.stringContaining(remedy),
});

it('takes nothing that is optional for a failure', async () => {
  const { status, stdout } = await patchpilot(project, ['check'], { env: { GITHUB_API_URL: github.url } });

  expect(status).toBe(0);
  expect(stdout).toMatch(/^ok +git +git version.*^ok +repository +The tests run with `sh test\/run.sh`/ms);
  expect(stdout).toMatch(/^absent +model .*\n +→ Run `patchpilot configure`/m);
});

it("passes over another program's APP_ID, but not a mistyped one of ours", async () => {
  const theirs = await check({}, await folderOf({ ...SUM, '.env': 'APP_ID=com.example.shop\n' }));
  const ours = await check({ ...appOn(github), APP_ID: '12a' });

  expect([theirs.status, theirs.named.app?.status, ours.named.app?.status]).toEqual([0, 'absent', 'failed']);
});

it('asks the model once, and GitHub about the token and the App', async () => {
  const { env, requests } = await modelPlaying({ text: 'OK' });

  const { json, named } = await check({ ...env, ...appOn(github), GH_TOKEN: github.tokenOf('ada') });

  expect(json.ok).toBe(true);
  expect(named).toMatchObject({
    model: { status: 'ok', message: 'compatible/scripted answered.' },
    github: { status: 'ok', message: 'GH_TOKEN belongs to ada.' },
    app: { message: expect.stringContaining('knows the App as patchpilot') },
  });
  expect(requests).toHaveLength(1);
});

it('reports every failure with its remedy, and shows no key', async () => {
  const { env } = await modelPlaying({ status: 401, body: { error: { message: `Wrong key ${KEY}` } } });
  const folder = await folderOf({ ...SUM, '.github/patchpilot.yml': 'tset: make\n' });

  const wrong = { PATCHPILOT_API_KEY: KEY, PATCHPILOT_SANDBOX: 'docker', GITHUB_TOKEN: 'expired', APP_ID: '7' };
  const { status, json, named, stderr } = await check({ ...env, ...appOn(github), ...wrong }, folder);

  expect({ status, ok: json.ok }).toEqual({ status: 1, ok: false });
  expect(named).toMatchObject({
    sandbox: failure('Docker', 'Docker'),
    repository: failure('did you mean `test`', 'Correct the file'),
    model: failure('key', 'PATCHPILOT_API_KEY'),
    github: failure('refuses GITHUB_TOKEN', 'gh auth login'),
    app: failure('identify the App', 'APP_ID'),
  });
  expect(stderr + JSON.stringify(json)).not.toContain(KEY);
});

it('names the permissions that the App lacks', async () => {
  const narrow = await startGitHub({ permissions: { metadata: 'read', contents: 'read' } });

  const { named } = await check(appOn(narrow)).finally(narrow.stop);

  expect(named.app).toMatchObject(failure('contents: write', 'Grant them'));
});

it("fails where the sandbox is this machine, and the language's tools are not on it", async () => {
  const folder = await folderOf({ 'go.mod': 'module a\n', 'a_test.go': 'package a\n' });

  const { named } = await check({ PATH: folder }, folder);

  expect(named.repository).toMatchObject(failure('no go on PATH', 'Install go'));
});

it('tests nothing that depends on settings which cannot be read', async () => {
  expect(await check({ PATCHPILOT_MAX_STEPS: 'many' })).toMatchObject({
    status: 1,
    json: { checks: [failure('PATCHPILOT_MAX_STEPS', 'whole number'), { name: 'git' }] },
  });
});

it("warns if others can read the user's file", async () => {
  const XDG_CONFIG_HOME = await folderOf({ 'patchpilot/config.env': '' });
  await chmod(join(XDG_CONFIG_HOME, 'patchpilot/config.env'), 0o644);

  expect((await check({ XDG_CONFIG_HOME })).named.settings?.remedy).toContain('chmod 600');
});

it('gives up on a probe that never answers', async () => {
  const probe = { name: 'silent', seconds: 0, ifSilent: 'Restart it.', run: () => new Promise<never>(() => {}) };

  expect(await findingOf(probe, new AbortController().signal)).toEqual(failure('no answer', 'Restart it.'));
});
