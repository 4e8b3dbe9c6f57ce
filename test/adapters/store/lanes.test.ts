import { randomUUID } from 'node:crypto';
import { beforeAll, beforeEach, expect, it } from '@jest/globals';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { insertJob, parseTrigger } from '../../../src/adapters/store/jobs.js';
import { type Lane, type Taker, takeJob } from '../../../src/adapters/store/lanes.js';
import { beat } from '../../../src/adapters/store/workers.js';
import { triggerOf, type Where } from '../../runtime/queue/queue-bench.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';

let database: Database;
beforeAll(async () => {
  database = await openDatabase({ home: await newHome() });
  whenFileEnds(database.close);
});
beforeEach(() => database.sql.exec('TRUNCATE patchpilot.jobs, patchpilot.workers'));

const change = (changes: string, condition = 'true') =>
  database.sql.exec(`UPDATE patchpilot.jobs SET ${changes} WHERE ${condition}`);

/** Each is on an issue of its own unless one is given, and has been through intake. */
async function given(jobs: Record<string, Where>): Promise<void> {
  for (const [index, [name, where]] of Object.entries(jobs).entries()) {
    await insertJob(database, name, triggerOf(name, { issue: 100 + index, ...where }));
  }
  await change('line = number');
}

async function worker({ slots = 100, ...limits }: Partial<Taker> & { slots?: number } = {}) {
  const taker = { id: randomUUID(), totalConcurrency: 100, installationConcurrency: 100, ...limits };
  const take = async (lane: Lane = 'runs', lease = randomUUID()) => {
    await beat(database, { id: taker.id, slots, timeoutSeconds: 600 });
    const job = await takeJob(database, lane, taker, lease);
    return job && parseTrigger(job.trigger).hint;
  };
  const takeAll = async (lane: Lane = 'runs', afterEach?: () => Promise<unknown>) => {
    const names: string[] = [];
    for (let name = await take(lane); name; name = await take(lane)) {
      names.push(name);
      await afterEach?.();
    }
    return names;
  };
  return { take, takeAll };
}

const CROWD = {
  busy1: {},
  busy2: {},
  busy3: {},
  sister: { repository: 2 },
  other1: { repository: 3, installation: 2 },
  other2: { repository: 3, installation: 2 },
};
const finishHeld = () => change('lease = NULL, finished_at = now()', 'lease IS NOT NULL');

it.each([
  ['runs go side by side', undefined],
  ['each run ends before the next', finishHeld],
])('takes turns among installations, and among their repositories, when %s', async (_, afterEach) => {
  await given(CROWD);

  expect(await (await worker()).takeAll('runs', afterEach)).toEqual([
    'busy1',
    'other1',
    'sister',
    'other2',
    'busy2',
    'busy3',
  ]);
});

it.each([
  ['over all workers', { totalConcurrency: 3 }, ['other1', 'sister']],
  ['for each installation', { installationConcurrency: 1 }, ['other1']],
])('keeps to the limit %s', async (_, limits, names) => {
  await given(CROWD);
  await (await worker(limits)).take();

  expect(await (await worker(limits)).takeAll()).toEqual(names);
});

it('gives out one job of a line at a time, and the same one again to a lease whose answer was lost', async () => {
  await given({ first: { issue: 1 }, second: { issue: 1 } });
  const { take } = await worker();
  const lease = randomUUID();

  expect([await take('runs', lease), await take('runs', lease), await take()]).toEqual(['first', 'first', null]);
});

it.each([
  ['the issue', 1],
  ['the same pull request', 2],
])('starts no run ahead of an earlier job on %s that is still to be received', async (_, issue) => {
  await given({ earlier: { issue }, later: { issue: 2 } });
  await change(`line = CASE delivery WHEN 'later' THEN 1 END`);

  expect(await (await worker()).takeAll()).toEqual([]);
});

it.each([
  ['now()', []],
  [`now() + interval '1 hour'`, ['run']],
])('lets a later job that may cancel a run be received first, if it is due at %s', async (due, names) => {
  await given({ run: { issue: 1 }, stop: { issue: 1, second: 1 } });
  await change(`line = NULL, due_at = ${due}`, `delivery = 'stop'`);

  expect(await (await worker()).takeAll()).toEqual(names);
});

it('resumes a run before it starts any other, even one of its line that was asked for earlier', async () => {
  await given({ elsewhere: {}, late: { issue: 1 }, begun: { issue: 1, second: 9 } });
  await change('accepted_at = now()', `delivery = 'begun'`);

  expect(await (await worker()).takeAll()).toEqual(['begun', 'elsewhere']);
});

it("keeps room on a new worker for a silent one's run", async () => {
  await given({ orphan: {}, next: {}, last: {} });
  await (await worker({ slots: 2 })).take();

  expect(await (await worker({ slots: 2 })).takeAll()).toEqual(['next']);
});

it('keeps apart the jobs that have gone down together', async () => {
  await given({ one: {}, another: {}, fresh: {} });
  await change('crashes = 2', `delivery <> 'fresh'`);

  expect(await (await worker()).takeAll()).toEqual(['one', 'fresh']);
  expect(await (await worker()).takeAll()).toEqual(['another']);
});

it("receives an issue's jobs in turn, but waits for none that is put off", async () => {
  await given({ third: { issue: 1, second: 2 }, second: { issue: 1, second: 1 }, putOff: { issue: 1 }, elsewhere: {} });
  await change('line = NULL');
  await change(`due_at = now() + interval '1 hour'`, `delivery = 'putOff'`);

  expect(await (await worker()).takeAll('quick')).toEqual(['second', 'elsewhere']);
});
