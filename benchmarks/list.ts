import '../test/support/loopback-only.cjs';
import { startWorkspace, type TestWorkspace } from '../test/support/workspace.js';

// The server's share of loading the list, with 100 runs and with 10,000. No browser's fixed costs hide it.

const SIZES = [100, 10_000] as const;
const ROUNDS = 60;
const WARM_UP_ROUNDS = 15;
const MOST = 2;

async function get({ url, token }: TestWorkspace, path: string): Promise<void> {
  const reply = await fetch(`${url}${path}`, { headers: { authorization: `Bearer ${token}` } });
  await reply.arrayBuffer();
  if (!reply.ok) throw new Error(`${path} answered ${reply.status}.`);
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

/** As the page does it: the rows and the chart. */
async function timeLoad(server: TestWorkspace, query: string): Promise<number> {
  const start = performance.now();
  await Promise.all([get(server, `/api/runs?${query}`), get(server, `/api/stats?${query}`)]);
  return performance.now() - start;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const say = (...cells: string[]) => process.stdout.write(`| ${cells.join(' | ')} |\n`);

const servers = await Promise.all(SIZES.map(() => startWorkspace()));
try {
  for (const [index, server] of servers.entries()) await server.seedRuns(SIZES[index] ?? 0);
  say('The list and its chart, with', ...SIZES.map((size) => `${size} runs, ms`), 'Ratio');
  say('---', '---', '---', '---');
  for (const [name, queryFor] of Object.entries(QUERIES)) {
    const times = servers.map((): number[] => []);
    // In turns, so that whatever else the machine does slows both alike.
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++)
      for (const [index, server] of servers.entries()) times[index]?.push(await timeLoad(server, queryFor(server)));
    const [few = 0, many = 0] = times.map((all) => median(all.slice(WARM_UP_ROUNDS)));
    say(name, few.toFixed(1), many.toFixed(1), (many / few).toFixed(2));
    if (many / few > MOST) process.exitCode = 1;
  }
} finally {
  await Promise.all(servers.map((server) => server.stop()));
}
