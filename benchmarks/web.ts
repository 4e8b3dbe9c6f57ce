// Times the workspace, large against small. The cases take turns, so that both meet the same machine.
import '../test/support/loopback-only.cjs';
import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { Teardown } from '../src/runtime/service/teardown.js';
import { launchBrowser } from '../test/support/browser.js';
import { until } from '../test/support/until.js';
import { startWorkspace, type TestWorkspace } from '../test/support/workspace.js';

const PAGE_LOADS = 7;
const API_LOADS = 45;
const RUNS = [100, 10_000] as const;
const EVENTS = [100, 5000] as const;
/** What the web's measure of responsiveness, Interaction to Next Paint, calls good. On a slow machine the ratio decides. */
const RESPONSIVE_MS = 200;
const RESPONSES = [
  ['longestTask', 'the longest task (0 is under 50 ms)'],
  ['click', 'from a click to its paint'],
] as const;

/** Runs in the page before its own script. All times are the page's, from the start of its navigation. */
const PROBE = `
  window.figures = { longestTask: 0 };
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) figures.longestTask = Math.max(figures.longestTask, duration);
  }).observe({ type: 'longtask', buffered: true });
  const afterPaint = (note) => requestAnimationFrame(() => setTimeout(note));
  const sights = {
    list: () => document.querySelector('.runs tbody tr') && document.querySelector('.bars i'),
    verdict: () => document.querySelector('.verdict'),
    log: () => document.querySelector('.log[aria-busy=false]'),
  };
  new MutationObserver(() => {
    for (const [name, isShown] of Object.entries(sights)) {
      if (!isShown()) continue;
      delete sights[name];
      afterPaint(() => (figures[name] = performance.now()));
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
  addEventListener('click', ({ timeStamp }) => afterPaint(() => (figures.click = performance.now() - timeStamp)), true);
`;

type Figures = Record<'list' | 'verdict' | 'log' | 'click' | 'longestTask', number>;

const noted = (page: Page, name: keyof Figures) => until(() => page.evaluate(`'${name}' in figures`));

/** With an empty cache. */
async function visit(browser: Browser, server: TestWorkspace, path: string, use: (page: Page) => Promise<void>) {
  const page = await browser.newPage({ baseURL: server.url });
  try {
    await page.request.post('/api/session', { data: { token: server.token } });
    await page.addInitScript(PROBE);
    await page.goto(path);
    await use(page);
    return await page.evaluate<Figures>('figures');
  } finally {
    await page.close();
  }
}

async function listEveryEvent(page: Page): Promise<void> {
  await noted(page, 'log');
  await page.getByLabel('All events').click();
  await noted(page, 'click');
}

const fortnightAgo = Date.now() - 14 * 86_400_000;
const QUERIES: Record<string, (server: TestWorkspace) => string> = {
  'no filter': () => '',
  'a later page': () => `cursor=${fortnightAgo}_z`,
  'an outcome': () => 'status=error',
  'a repository': ({ folder }) => `repository=${encodeURIComponent(folder)}`,
  'a common word': () => 'text=export',
  'a rare word': () => 'text=n42x',
  'a word that no run has': () => 'text=nowhere',
  'an outcome and a word': () => 'status=unresolved&text=totals',
};

/** The server's share of a load, the rows and the chart, which the browser's fixed costs would hide. */
async function askApi({ url, token }: TestWorkspace, query: string): Promise<{ list: number }> {
  async function get(path: string) {
    const reply = await fetch(`${url}${path}?${query}`, { headers: { authorization: `Bearer ${token}` } });
    await reply.arrayBuffer();
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}.`);
  }
  const start = performance.now();
  await Promise.all([get('/api/runs'), get('/api/stats')]);
  return { list: performance.now() - start };
}

/** For each figure, the medians of the small case and the large. A third as many rounds again warm both up first. */
async function compare<Name extends string>(rounds: number, cases: readonly (() => Promise<Record<Name, number>>)[]) {
  const samples: Record<Name, number>[][] = cases.map(() => []);
  for (let round = 0; round < rounds + Math.floor(rounds / 3); round++) {
    for (const [index, measure] of cases.entries()) samples[index]?.push(await measure());
  }
  return (name: Name) => {
    const [small = 0, large = 0] = samples.map((all) => median(all.slice(-rounds).map((figures) => figures[name])));
    return { small, large };
  };
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];

function report(what: string, { small, large }: { small: number; large: number }, isMet?: boolean): void {
  if (isMet === false) process.exitCode = 1;
  const mark = isMet === undefined ? '' : isMet ? 'met' : 'MISSED';
  const ratio = small > 0 ? `, ${(large / small).toFixed(2)} times` : '';
  process.stdout.write(`${mark.padEnd(6)} ${what}: ${large.toFixed(1)} ms against ${small.toFixed(1)} ms${ratio}\n`);
}

const { stop } = await Teardown.around(async (teardown) => {
  const browser = await launchBrowser();
  teardown.add(() => browser.close());
  async function serverWith(runs: number) {
    const server = await startWorkspace({ webFolder: fileURLToPath(new URL('../dist/web', import.meta.url)) });
    teardown.add(server.stop);
    await server.seedRuns(runs);
    return server;
  }
  const [few, many] = [await serverWith(RUNS[0]), await serverWith(RUNS[1])];

  process.stdout.write(
    `Medians. The list and its chart with ${RUNS[1]} runs, within twice the time with ${RUNS[0]}:\n`,
  );
  async function compareLists(
    what: string,
    rounds: number,
    load: (server: TestWorkspace) => Promise<{ list: number }>,
  ) {
    const times = (await compare(rounds, [() => load(few), () => load(many)]))('list');
    report(what, times, times.large <= 2 * times.small);
  }
  await compareLists('in the browser', PAGE_LOADS, (server) =>
    visit(browser, server, '/', (page) => noted(page, 'list')),
  );
  for (const [name, queryFor] of Object.entries(QUERIES))
    await compareLists(`the API alone, ${name}`, API_LOADS, (server) => askApi(server, queryFor(server)));

  process.stdout.write(`A run with ${EVENTS[1]} events against one with ${EVENTS[0]}:\n`);
  const ids = await Promise.all(EVENTS.map((length) => few.seedLongRun(length)));
  const run = await compare(
    PAGE_LOADS,
    ids.map((id) => () => visit(browser, few, `/runs/${id}`, listEveryEvent)),
  );
  report('until the verdict shows', run('verdict'));
  report('until the whole log is there', run('log'));
  for (const [name, what] of RESPONSES) {
    const { small, large } = run(name);
    report(
      `${what}, within ${RESPONSIVE_MS} ms or twice as long`,
      run(name),
      large <= Math.max(RESPONSIVE_MS, 2 * small),
    );
  }
  return {};
});
await stop();
