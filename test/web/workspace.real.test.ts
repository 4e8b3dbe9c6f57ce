import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { unzipSync } from 'fflate';
import type { Browser, Page } from 'playwright-core';
import { buildWeb } from '../../scripts/build-web.mjs';
import type { RunView } from '../../src/app/contract/run-view.js';
import { fixesSum, SUM, sourceDiff, writesTest } from '../cli/sum.js';
import { launchBrowser } from '../support/browser.js';
import { whenFileEnds, whenTestEnds } from '../support/cleanup.js';
import { type ModelServer, startModelServer } from '../support/model-server.js';
import { describeNeeding } from '../support/needs.js';
import { playing, type Turn } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { until } from '../support/until.js';
import { SAMPLE, startWorkspace, type TestWorkspace, writeTrace } from '../support/workspace.js';
import { cableTo } from './cable.js';
import { startRegistrar } from './registrar.js';
import { accessibilityFaults, button, download, heading, openTab, region } from './tab.js';

const FIXED = 'Fixed, with proof';
const EXAMPLE = 'Run the example: An order of exactly $50 pays for shipping';
const SCRIPT = '<script>alert(1)</script><img src=x onerror=alert(2)>';

let browser: Browser;
let webFolder: string;
let model: ModelServer;
let script = playing([]);

/** The model's turns, of which the last waits until the test lets it go. */
function holdLast(...turns: Turn[]): { isHeld(): boolean; release(): void } {
  const last = turns.pop() as Exclude<Turn, (...args: never) => unknown>;
  let letGo: (() => void) | undefined;
  script = playing([...turns, () => new Promise((resolve) => (letGo = () => resolve(last)))]);
  whenTestEnds(() => letGo?.());
  return { isHeld: () => letGo !== undefined, release: () => letGo?.() };
}

describeNeeding('chromium', 'in Chromium', () => {
  beforeAll(async () => {
    webFolder = await folderOf({});
    [browser, model] = await Promise.all([
      launchBrowser(),
      startModelServer((seen) => script(seen)),
      buildWeb(webFolder),
    ]);
    whenFileEnds(() => Promise.all([browser.close(), model.stop()]));
  });

  describe('the workspace', workspaceStories);
  describe('the public demo', demoStories);
});

function workspaceStories() {
  let server: TestWorkspace;
  const signedIn = (path: string, url = server.url) => openTab(browser, `${url}${path}#token=${server.token}`);
  const rowsOf = (page: Page) => region(page, 'History').getByRole('rowheader');

  beforeAll(async () => {
    const registrar = await startRegistrar();
    const env = {
      PATCHPILOT_PROVIDER: 'compatible',
      PATCHPILOT_MODEL: 'scripted',
      PATCHPILOT_BASE_URL: model.baseUrl('compatible'),
      GITHUB_API_URL: registrar,
    };
    server = await startWorkspace({ webFolder, env });
    whenFileEnds(server.stop);
  });

  async function startFromForm(page: Page, issue = 'The sum of 2 and 3 is wrong') {
    await page.getByLabel('Repository', { exact: true }).fill(await folderOf(SUM));
    await page.getByLabel('Issue', { exact: true }).fill(issue);
    await button(page, 'Start the run').click();
    await page.waitForURL('**/runs/*');
  }

  it('lets in only the token, by keyboard, and forgets it on signing out', async () => {
    const page = await openTab(browser, `${server.url}/new`);
    await heading(page, 'Sign in').waitFor();
    await page.keyboard.press('Tab');
    expect(await page.locator(':focus').innerText()).toBe('Skip to the content');
    for (const key of ['Enter', 'Tab', 'x', 'Enter']) await page.keyboard.press(key);
    expect(await page.getByRole('alert').innerText()).toContain('That is not the token.');
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.getByLabel('Access token').fill(server.token);
    await page.keyboard.press('Enter');
    await heading(page, 'New run').waitFor();
    expect(await page.locator(':focus').innerText()).toBe('New run');
    expect(await page.evaluate('document.cookie + JSON.stringify([localStorage, sessionStorage])')).toBe('[{},{}]');

    await button(page, 'Sign out').click();
    await heading(page, 'Sign in').waitFor();
    expect((await page.request.get('/api/runs')).status()).toBe(401);
  });

  it('takes an example from one click to its export', async () => {
    const page = await signedIn('/');
    await heading(page, 'No runs yet').waitFor();
    expect(page.url()).toBe(`${server.url}/`);
    expect(await accessibilityFaults(page)).toEqual([]);

    await button(page, EXAMPLE).click();
    await heading(page, FIXED).waitFor();
    const proved = region(page, 'The proof').getByRole('row', { name: 'ships an order of exactly $50 free' });
    expect(await proved.getByRole('cell').allInnerTexts()).toEqual(['Fails', 'Passes']);
    expect(await region(page, 'Dependency map').innerText()).toContain('shipping.js');
    await page.getByText('Refuted', { exact: true }).click();
    await region(page, 'Other hypotheses').getByText('export const FREE_FROM_CENTS = 4900;').waitFor();
    await region(page, 'Activity').locator('summary').last().click();
    expect(await page.getByRole('group', { name: 'Output', exact: true }).innerText()).toMatch(/^\$ /);
    expect(await accessibilityFaults(page)).toEqual([]);

    const patch = await readFile((await download(page, 'Patch')).path, 'utf8');
    const files = unzipSync(await readFile((await download(page, 'Export')).path));
    const exported = Object.entries(files).find(([name]) => name.endsWith('patch.diff'))?.[1] ?? [];
    expect(patch).toContain('+++ b/src/shipping.js');
    expect(Buffer.from(exported).toString()).toBe(patch);
  });

  it('follows a run live, says when the connection is lost, and catches up by itself', async () => {
    const fix = holdLast(writesTest, fixesSum);
    const cable = await cableTo(server.url);
    const page = await signedIn('/new', cable.url);
    await startFromForm(page);
    await until(fix.isHeld);
    await region(page, 'The failing test').waitFor();
    await page.locator('[aria-current=step]').getByText('Working on a fix').waitFor();

    cable.cut();
    const notice = page.getByRole('status').getByText('Reconnecting');
    await notice.waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    fix.release();
    const address = `${server.url}/api${new URL(page.url()).pathname}`;
    const stored = async (): Promise<RunView> => (await page.request.get(address)).json();
    await until(async () => (await stored()).status === 'verified');
    expect(await heading(page, FIXED).count()).toBe(0);

    cable.mend();
    await heading(page, FIXED).waitFor();
    await notice.waitFor({ state: 'detached' });
    await page.getByLabel('All events').check();
    const { entries } = await (await page.request.get(`${address}/log?limit=500`)).json();
    await region(page, 'Activity')
      .getByText(new RegExp(` of ${entries.length}$`))
      .waitFor();
  });

  it('stops a run, resumes it, and retries it with a hint', async () => {
    const first = holdLast(writesTest);
    const page = await signedIn('/new');
    await startFromForm(page);
    const stopped = page.url();
    await until(first.isHeld);
    await button(page, 'Stop').click();
    await heading(page, 'Cancelled').waitFor();

    const second = holdLast(writesTest);
    await button(page, 'Resume').click();
    await until(second.isHeld);
    await button(page, 'Stop').click();
    await heading(page, 'Cancelled').waitFor();

    script = playing([writesTest, fixesSum]);
    await button(page, 'Retry').click();
    await page.getByRole('dialog').getByLabel('Hint').fill('Look at the operator');
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, 'Start the retry').click();
    await heading(page, FIXED).waitFor();
    expect(model.requests.at(-1)?.rawBody).toContain('Look at the operator');
    await page.getByRole('link', { name: 'The run before' }).click();
    await heading(page, 'Cancelled').waitFor();
    expect(page.url()).toBe(stopped);
  });

  it('keeps what was typed when the server refuses a run, and says why', async () => {
    const page = await signedIn('/new?kind=migration');
    await page.getByLabel('Repository', { exact: true }).fill('./no-such-folder');
    await page.getByLabel('Vendor').fill('stripe');
    await page.getByLabel('Target version').fill('2025-03-31.basil');
    await page.getByLabel('Adapter').fill('billing.py:summarize');
    await button(page, 'Start the run').click();
    await page.getByRole('alert').getByText('An adapter and its cases go together').waitFor();
    await page.getByLabel('Cases').fill('cases.json');
    await button(page, 'Start the run').click();
    await page.getByRole('alert').getByText('no-such-folder').waitFor();
    expect(await page.getByLabel('Vendor').inputValue()).toBe('stripe');
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it('shows markup from a trace as text, and makes no link of a script', async () => {
    const publication = {
      kind: 'pull_request',
      number: 7,
      url: 'javascript:alert(3)',
      branch: 'b',
      commit: 'c',
      wasOpen: false,
    };
    const marked = (key: string, value: unknown) => {
      if (key === 'publication') return publication;
      return typeof value === 'string' && /^(title|body|summary|message|reason|output)$/.test(key) ? SCRIPT : value;
    };
    const trace = await writeTrace(await folderOf({}), randomUUID(), JSON.parse(JSON.stringify(SAMPLE), marked));
    const page = await signedIn('/');
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Open a trace').click()]);
    await chooser.setFiles(trace);

    await page.getByText('Refuted', { exact: true }).click();
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(SCRIPT);
    for (const part of ['Verdict', 'The issue', 'Other hypotheses'])
      expect(await region(page, part).innerText()).toContain(SCRIPT);
    await page.getByText('Pull request #7').waitFor();
    expect(await page.locator('main :is(script, img, [href^=javascript])').count()).toBe(0);
    await page.goBack();
    await rowsOf(page).getByText(SCRIPT).waitFor();
  });

  it('keeps filters and pages in the address, so that the back button undoes them', async () => {
    await server.seedRuns(40);
    const page = await signedIn('/');
    const showing = (count: number) =>
      page.getByRole('status').getByText(`${count} run`).waitFor({ state: 'attached' });
    await showing(25);
    const newest = await rowsOf(page).first().innerText();
    await page.getByText('Show as a table').click();
    await until(async () => (await region(page, 'Over time').getByRole('rowheader').count()) === 30);
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.getByRole('link', { name: 'Older' }).click();
    await until(async () => (await rowsOf(page).first().innerText()) !== newest);
    await page.getByLabel('Outcome').selectOption('error');
    await page
      .getByRole('status')
      .getByText(/^5 runs/)
      .waitFor({ state: 'attached' });
    await page.getByRole('searchbox').fill('nowhere');
    await heading(page, 'No run matches').waitFor();
    expect(new URL(page.url()).search).toBe('?status=error&text=nowhere');

    await page.goBack();
    await until(async () => (await rowsOf(page).count()) === 5);
    expect(await page.getByRole('searchbox').inputValue()).toBe('');
  });

  it('says when the server fails, recovers on request, and asks for the token when the sign-in has lapsed', async () => {
    const page = await signedIn('/new');
    await page.route('**/api/runs', (route) => route.fulfill({ status: 502, body: 'Bad gateway' }));
    await page.getByRole('link', { name: 'Runs', exact: true }).click();
    expect(await page.getByRole('alert').innerText()).toContain('status 502');
    await page.unrouteAll();
    await button(page, 'Try again').dispatchEvent('click');
    await page.getByRole('alert').waitFor({ state: 'detached' });

    await page.goto('/runs/unknown');
    await heading(page, 'No such run').waitFor();
    await page.context().clearCookies();
    await page.getByRole('link', { name: 'Runs', exact: true }).click();
    await heading(page, 'Sign in').waitFor();
  });

  it('draws one page of a long log, and searches all of it', async () => {
    const page = await signedIn(`/runs/${await server.seedLongRun(1000)}?log=all`);
    const activity = region(page, 'Activity');
    await activity.getByText(/ of (9\d\d|1,000)$/).waitFor();
    expect(await activity.getByRole('listitem').count()).toBe(12);
    await activity.getByRole('searchbox').fill('CASE-123.sh');
    await activity.getByText('sh test/case-123.sh').click();
    await activity.getByText('Output of case 123').waitFor();
  });

  it('remembers a theme until it is switched back to that of the system', async () => {
    const page = await openTab(browser, server.url);
    const scheme = () => page.evaluate('getComputedStyle(document.body).colorScheme');
    await button(page, 'Switch to the dark theme').click();
    await page.reload();
    await heading(page, 'Sign in').waitFor();
    expect(await scheme()).toBe('dark');
    await button(page, 'Switch to the light theme').click();
    expect(await scheme()).toBe('light dark');
  });

  it('registers the App by way of GitHub', async () => {
    const page = await signedIn('/setup');
    await page.getByLabel('public address').fill('https://patchpilot.example.com');
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, 'Continue on GitHub').click();
    await heading(page, 'Our pilot is registered').waitFor();
    expect(page.url()).toBe(`${server.url}/setup`);
    expect(await readFile(join(server.folder, '.env'), 'utf8')).toContain('APP_ID=42');
  });
}

function demoStories() {
  const KEY = 'sk-key-of-a-visitor';
  let server: TestWorkspace;

  beforeAll(async () => {
    const env = { PATCHPILOT_DEMO_BASE_URLS: `openai=${model.baseUrl('openai')}` };
    server = await startWorkspace({ webFolder, env, isPublicDemo: true });
    whenFileEnds(server.stop);
  });

  async function bringBug(page: Page, files: Record<string, string>) {
    for (const [index, [path, content]] of Object.entries(files).entries()) {
      if (index > 0) await button(page, 'Add a file').click();
      await page.getByLabel(`Name of file ${index + 1}`).fill(path);
      await page.getByLabel(`Code of file ${index + 1}`).fill(content);
    }
    await page.getByLabel('The bug').fill('The sum of 2 and 3 is wrong');
    await page.getByLabel('Provider').selectOption('openai');
    await page.getByLabel('Your API key').fill(KEY);
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, 'Start the run').click();
  }

  it('without a sandbox, marks the diff unverified, keeps no key, and shows it to no other visitor', async () => {
    script = playing([{ text: `It subtracts.\n\n\`\`\`diff\n${sourceDiff('+')}\`\`\`` }]);
    const page = await openTab(browser, server.url);
    await page.getByText('This server has no sandbox').waitFor();
    await page.getByLabel('Paste files').check();
    await bringBug(page, { 'sum.sh': SUM['sum.sh'] });

    await heading(page, 'A suggestion, unverified').waitFor();
    expect(await region(page, 'Suggested diff').innerText()).toMatch(/No test has checked this diff.*\$1 \+ \$2/s);
    await page.getByText('No command was run.').waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    expect((await download(page, 'Unverified patch')).name).toMatch(/unverified/);
    expect(model.requests.at(-1)?.headers.authorization).toBe(`Bearer ${KEY}`);
    await button(page, 'Retry').click();
    expect(await page.getByLabel('Your API key').inputValue()).toBe('');
    const kept = [
      await page.context().storageState(),
      await page.evaluate('JSON.stringify(sessionStorage)'),
      server.log,
    ];
    expect(JSON.stringify(kept)).not.toContain(KEY);

    const another = await openTab(browser, page.url());
    await heading(another, 'No such run').waitFor();
  });

  describeNeeding('bubblewrap', 'with a sandbox', () => {
    it("proves the fix for a visitor's files, and lists the run for them", async () => {
      await server.restart({ PATCHPILOT_SANDBOX: 'bubblewrap' });
      script = playing([writesTest, fixesSum]);
      const page = await openTab(browser, server.url);
      const { '.github/patchpilot.yml': _, ...files } = SUM;
      await button(page, EXAMPLE).waitFor();
      await bringBug(page, { ...files, 'package.json': JSON.stringify({ scripts: { test: 'sh test/run.sh' } }) });

      await heading(page, FIXED).waitFor();
      expect(await region(page, 'Details').innerText()).toContain('bubblewrap');
      await page.getByRole('link', { name: 'Demo', exact: true }).click();
      expect(await region(page, 'Your runs').innerText()).toMatch(/The sum of 2 and 3 is wrong.*Verified/s);
    });
  });
}
